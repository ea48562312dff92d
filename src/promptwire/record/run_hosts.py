"""Decides which TLS connections `run` opens. All others are tunnelled untouched."""

import contextlib
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from urllib.parse import urlsplit

from promptwire.harnesses import registry
from promptwire.model.errors import PromptwireError
from promptwire.model.workspace import Workspace
from promptwire.proxy.origins import Origin
from promptwire.wire.hosts import PROVIDERS, is_model_host

_BASE_URL = re.compile(r"(\w*?)_?(?:BASE_URL|API_BASE)")
_MODEL_ENDPOINT = re.compile(r"AZURE_\w*ENDPOINT|AWS_ENDPOINT_URL(?:_BEDROCK\w*)?|CODE_ASSIST_ENDPOINT|OLLAMA_HOST")
_ANY_PORT = 0
_MODEL_WORDS = {
    # These companies sell much else, so their names say nothing.
    *({provider.name for provider in PROVIDERS} - {"aws", "azure", "google", "github", "vercel", "gateway", "livekit"}),
    *("ai", "llm", "llms", "model", "models", "inference", "genai", "gpt", "chatgpt", "claude", "gemini", "vertex"),
    *("bedrock", "codex", "copilot", "litellm", "vllm", "lmstudio", "llama", "qwen", "kimi", "moonshot", "xai", "glm"),
}

Address = tuple[str, int]


class OpenedHosts:
    """Says whether TLS to an origin is opened: a known model host, one that was asked for, or one in settings."""

    def __init__(self, intercept: Iterable[str], environment: Mapping[str, str], workspace: Workspace) -> None:
        self._workspace = workspace
        self._named = _addresses(url for name, url in environment.items() if _is_model_url(name, url, environment))
        for wanted in intercept:
            if not (addresses := _addresses([wanted])):
                raise PromptwireError(f"--intercept {wanted!r} is not a host", "write it like llm.example.com")
            self._named |= addresses

    def __call__(self, origin: Origin) -> bool:
        hosts = origin.host, "*." + origin.host.partition(".")[2]
        forms = {(host, port) for host in hosts for port in (origin.port, _ANY_PORT)}
        return bool(forms & self._named or is_model_host(origin.host) or forms & self._in_settings)

    @cached_property
    def _in_settings(self) -> set[Address]:
        """Of every harness, since the command may be a script that starts one. Read when first needed."""
        addresses = set()
        for harness in registry.every():
            with contextlib.suppress(PromptwireError):
                addresses |= _addresses(harness.model_urls(self._workspace))
            for path in harness.description.host_lists:
                if file := self._workspace.file(harness.locate(path, self._workspace)):
                    addresses |= _addresses(map(bytes.decode, re.findall(rb'"api":\s*"(https://[\w.:-]+)', file.data)))
        return addresses


def names_a_model(text: str) -> bool:
    return not _MODEL_WORDS.isdisjoint(re.findall(r"[a-z]+", text.lower()))


def _is_model_url(name: str, url: str, environment: Mapping[str, str]) -> bool:
    """Most base URLs are a web application's or another service's, so something must point to a model."""
    if not (found := _BASE_URL.fullmatch(name)):
        return bool(_MODEL_ENDPOINT.fullmatch(name))
    has_model = f"{found[1]}_MODEL".lstrip("_") in environment
    return has_model or names_a_model(f"{name} {url}") or url.rstrip("/ ").endswith("/v1")


def _addresses(urls: Iterable[str]) -> set[Address]:
    """A URL stands for its own port alone, and a bare host for all."""
    addresses = set()
    for url in map(str.strip, urls):
        with contextlib.suppress(ValueError):
            origin = Origin.of(url)
            addresses.add((origin.host, origin.port if "://" in url or urlsplit(f"//{url}").port else _ANY_PORT))
    return addresses
