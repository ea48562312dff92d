"""A recording inside a recording. The inner one goes around the outer one's proxy, so each request is stored once."""

import contextlib
import json
import os
from collections.abc import Mapping

from msgspec.structs import replace

from promptwire.record.run_options import RunOptions

_VARIABLE = "PROMPTWIRE_RUN"
_INNER = "inner-run"  # made in the outer run's folder, which then expects no request of its own


def mark(url: str, folder: str, proxy_variables: Mapping[str, str], options: RunOptions) -> dict[str, str]:
    """The variable that tells an inner recording what the proxy variables were before this one set them."""
    before = {name: None if options.offline else options.environment.get(name) for name in proxy_variables}
    return {_VARIABLE: json.dumps([url, folder, options.offline, before])}


def had_inner_run(folder: str) -> bool:
    return os.path.exists(os.path.join(folder, _INNER))


def outside_enclosing_run(options: RunOptions) -> RunOptions:
    """The options with the user's own proxy variables. Inside an offline run, they are offline too."""
    environment = dict(options.environment)
    try:
        url, folder, offline, before = json.loads(environment.pop(_VARIABLE))
        before = dict(before)
    except (KeyError, ValueError, TypeError):
        return options
    with contextlib.suppress(OSError):
        os.mkdir(os.path.join(str(folder), _INNER))
    # A variable that has been changed since is the user's choice.
    for name, value in before.items():
        if environment.get(name) in (url, ""):
            del environment[name]
            environment |= {name: str(value)} if value else {}
    return replace(options, environment=environment, offline=options.offline or bool(offline))
