"""The `promptwire` fixture. pytest loads this file in every run, so all else is imported when the fixture is used."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from promptwire.integrations.testing import Recorded
    from promptwire.record.recording import Recording

__all__: list[str] = []

_LAST: "pytest.StashKey[Recording | None]" = pytest.StashKey()


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "promptwire(script): the stand-in model's replies, for the promptwire fixture")


@pytest.fixture
def promptwire(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> "Iterator[Recorded]":
    """Answers the test's model calls with a stand-in, and records them. Make model clients after it has started."""
    from promptwire.integrations.testing import Recorded
    from promptwire.proxy.standin.script import steps_of
    from promptwire.record.recording import recording
    from promptwire.record.run_options import RunOptions
    from promptwire.wire.hosts import PROVIDERS

    marker = request.node.get_closest_marker("promptwire")
    script = _script(*marker.args, **marker.kwargs) if marker else []
    steps = script if isinstance(script, str) else steps_of(script, request.node.nodeid)
    # Without its real key, a client that ignores the proxy variables fails and spends nothing.
    keys = {name for provider in PROVIDERS for name in provider.key_variables}
    environment = {name: value for name, value in os.environ.items() if name not in keys}
    store = str(tmp_path_factory.mktemp("promptwire"))
    options = RunOptions(offline=True, script=steps, store=store, environment=environment)
    # Frameworks share one HTTP client between tests, and it keeps the proxy and the roots that it first saw.
    stash = request.config.stash
    with recording(options, like=stash.get(_LAST, None)) as live, pytest.MonkeyPatch.context() as patch:
        stash[_LAST] = live
        for name in keys:
            patch.delenv(name, raising=False)
        for name, value in live.environment.items():
            if os.environ.get(name) != value:
                patch.setenv(name, value)
        yield Recorded(live, options)


def _script(script: "str | os.PathLike[str] | list[object]" = "") -> str | list[object]:
    return os.fspath(script) if isinstance(script, str | os.PathLike) else list(script)
