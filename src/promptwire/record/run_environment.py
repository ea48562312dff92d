"""What `run` changes in its child's environment, and which hosts it therefore looks into."""

import contextlib
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from promptwire.harnesses import registry
from promptwire.model.errors import PromptwireError
from promptwire.model.workspace import Workspace
from promptwire.proxy.origins import Origin
from promptwire.wire.hosts import PROVIDERS, is_model_host

DUMMY_KEY = "promptwire-offline-dummy-key"

_BASE_URL_VARIABLE = re.compile(
    r"\w*(?:BASE_URL|API_BASE)|AZURE_\w*ENDPOINT|AWS_ENDPOINT_URL(?:_BEDROCK\w*)?|CODE_ASSIST_ENDPOINT|OLLAMA_HOST"
)
_MAIN_PROVIDERS = ("openai", "anthropic", "google")
_AWS_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
# Ways to sign in that a dummy key would clash with.
_OTHER_CREDENTIALS = {
    "anthropic": ("ANTHROPIC_AUTH_TOKEN",),
    "azure": ("AZURE_OPENAI_AD_TOKEN",),
    "google": ("GOOGLE_APPLICATION_CREDENTIALS",),
    "aws": (*_AWS_KEYS, "AWS_PROFILE"),
}


def proxy_variables(url: str, environment: Mapping[str, str]) -> dict[str, str]:
    # Nothing is exempt, since a local model is as much worth recording. The user's NO_PROXY applies upstream.
    variables = {**dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "WS_PROXY", "WSS_PROXY"), url), "NO_PROXY": ""}
    if "ALL_PROXY" in environment or "all_proxy" in environment:
        variables["ALL_PROXY"] = url
    if os.name != "nt":
        variables |= {name.lower(): value for name, value in variables.items()}
    return variables | {"NODE_USE_ENV_PROXY": "1"}


def dummy_keys(environment: Mapping[str, str], command: Sequence[str], harness_name: str | None) -> dict[str, str]:
    """A key for each provider that has none.

    A harness gets only the main providers' keys: others switch on tools and models, and so change its requests.
    """
    words = {os.path.basename(word) for part in command for word in re.split(r"[\s;&|()'\"]+", part)}
    harnesses = [each for each in registry.every() if each.name == harness_name or words.intersection(each.commands)]
    names = [name for harness in harnesses for name in harness.key_variables]
    for provider in PROVIDERS:
        known = (*provider.key_variables, *_OTHER_CREDENTIALS.get(provider.name, ()))
        if not any(map(environment.get, known)) and (provider.name in _MAIN_PROVIDERS or not harnesses):
            names += _AWS_KEYS if provider.name == "aws" else provider.key_variables[:1]
    return {name: DUMMY_KEY for name in names if not environment.get(name)}


def _hosts(urls: Iterable[str]) -> set[str]:
    hosts = set()
    for url in urls:
        with contextlib.suppress(ValueError):
            hosts.add(Origin.of(url.strip()).host)
    return hosts


class OpenedHosts:
    """Says whether TLS to an origin is opened: a known model host, one that was asked for, or one in settings."""

    def __init__(self, intercept: Iterable[str], environment: Mapping[str, str], workspace: Workspace) -> None:
        self._workspace = workspace
        self._named = _hosts(value for name, value in environment.items() if _BASE_URL_VARIABLE.fullmatch(name))
        for wanted in intercept:
            if not (host := _hosts([wanted])):
                raise PromptwireError(f"--intercept {wanted!r} is not a host", "write it like llm.example.com")
            self._named |= host

    def __call__(self, origin: Origin) -> bool:
        wildcard = "*." + origin.host.partition(".")[2]
        named = origin.host in self._named or wildcard in self._named
        return named or is_model_host(origin.host) or origin.host in self._in_settings

    @cached_property
    def _in_settings(self) -> set[str]:
        """Of every harness, since the command may be a script that starts one. Read when first needed."""
        hosts = set()
        for harness in registry.every():
            with contextlib.suppress(PromptwireError):
                hosts |= _hosts(harness.model_urls(self._workspace))
        return hosts
