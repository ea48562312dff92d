"""The proxy variables and the keys that `run` gives its child."""

import os
import re
from collections.abc import Mapping, Sequence

from promptwire.harnesses import registry
from promptwire.record.run_hosts import names_a_model
from promptwire.wire.hosts import PROVIDERS

DUMMY_KEY = "promptwire-offline-dummy-key"

_MAIN_PROVIDERS = ("openai", "anthropic", "google")
_AWS_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
# Ways to sign in that a dummy key would clash with.
_OTHER_CREDENTIALS = {
    "anthropic": ("ANTHROPIC_AUTH_TOKEN",),
    "azure": ("AZURE_OPENAI_AD_TOKEN",),
    "google": ("GOOGLE_APPLICATION_CREDENTIALS",),
    "aws": (*_AWS_KEYS, "AWS_PROFILE"),
}
_KEYS = {
    *(name for provider in PROVIDERS for name in provider.key_variables),
    *(*_AWS_KEYS, "AWS_SESSION_TOKEN", "GITHUB_TOKEN", "GH_TOKEN"),
}
_API_KEY = re.compile(r"(?i)\w*API_?KEYS?(?:_?\d+)?")
_CREDENTIAL = re.compile(r"(?i)\w*_(?:KEYS?|TOKEN|SECRET|PAT|CUSTOM_HEADERS)(?:_?\d+)?")
_KEY_VALUE = re.compile(r"(?:Bearer )?(?:sk-|gsk_|xai-|AIza|hf_|pplx-|nvapi-)[\w-]{16,}")


def proxy_variables(url: str, environment: Mapping[str, str]) -> dict[str, str]:
    # Nothing is exempt, since a local model is as much worth recording. The user's NO_PROXY applies upstream.
    variables = {**dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "WS_PROXY", "WSS_PROXY"), url), "NO_PROXY": ""}
    if "ALL_PROXY" in environment or "all_proxy" in environment:
        variables["ALL_PROXY"] = url
    if os.name != "nt":
        variables |= {name.lower(): value for name, value in variables.items()}
    return variables | {"NODE_USE_ENV_PROXY": "1"}


def dummy_keys(environment: Mapping[str, str], command: Sequence[str], harness_name: str | None) -> dict[str, str]:
    """A dummy in place of each key that could pay for a model, and for each provider that has none.

    A harness is only given the main providers' keys: others switch on tools and models, and so change its requests.
    """
    words = {os.path.basename(word) for part in command for word in re.split(r"[\s;&|()'\"]+", part)}
    harnesses = [each for each in registry.every() if each.name == harness_name or words.intersection(each.commands)]
    names = [name for harness in harnesses for name in harness.key_variables]
    for provider in PROVIDERS:
        known = (*provider.key_variables, *_OTHER_CREDENTIALS.get(provider.name, ()))
        if not any(map(environment.get, known)) and (provider.name in _MAIN_PROVIDERS or not harnesses):
            names += _AWS_KEYS if provider.name == "aws" else provider.key_variables[:1]
    names += [name for name, value in environment.items() if value and _could_pay(name, value)]
    return {name: "" if name.endswith("HEADERS") else DUMMY_KEY for name in names}


def _could_pay(name: str, value: str) -> bool:
    """A program's other secrets, such as the key that signs its cookies, are left as they are."""
    named = name in _KEYS or _API_KEY.fullmatch(name) or (_CREDENTIAL.fullmatch(name) and names_a_model(name))
    return bool(named or _KEY_VALUE.fullmatch(value))
