"""What particular backends are known to do with a request after it has arrived."""

import re

from promptwire.model.request import Block, Request, Role
from promptwire.wire.hosts import provider_of

_OLLAMA_PORT = ":11434"
# The shortest prefix that each model caches, in tokens, as its maker documents it. The first that fits holds.
_CACHE_MINIMUMS = (
    (r"claude-(opus-4[-.][56]|haiku-4[-.]5)\b", 4_096),
    (r"claude-(opus-4[-.]7|mythos-preview|3[-.]5-haiku|3-haiku)\b", 2_048),
    (r"claude-(opus-4|sonnet-4|3)\b", 1_024),
    (r"claude-", 512),  # the least of any later model
    (r"\bgpt-[45]|gemini-", 1_024),
)


def ignores_role(request: Request, role: Role) -> str | None:
    """Why text in this role may never reach the model, if the backend is known to drop it."""
    if role == "developer" and _is_ollama(request):
        return "Ollama passes the developer role to the model's template, and most templates leave it out"
    return None


def reaches_prompt(block: Block) -> bool:
    """False for a block that the provider takes as a label, or holds back until it is searched for."""
    return not block.deferred and not block.text.startswith("x-anthropic-billing-header:")


def cache_minimum(model: str) -> int:
    """0 where it is not known."""
    return next((least for pattern, least in _CACHE_MINIMUMS if re.search(pattern, model)), 0)


def is_billed_by_token(request: Request) -> bool:
    """A model's list price does not apply where the user serves it."""
    return not _is_ollama(request)


def _is_ollama(request: Request) -> bool:
    provider = provider_of(request.host)
    return (
        request.format == "ollama"
        or request.host.endswith(_OLLAMA_PORT)
        or bool(provider and provider.name == "ollama")
    )
