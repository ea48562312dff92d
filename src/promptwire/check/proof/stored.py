"""Keeps a proof beside its request, for the viewer."""

import msgspec

from promptwire.model.verdict import Verdict
from promptwire.store.store import Store
from promptwire.text.secrets import mask


def _name(verdict: Verdict) -> str | None:
    return f"proof {verdict.request} {verdict.source.path}:{verdict.source.line}" if verdict.source else None


def store_proof(store: Store, verdict: Verdict) -> None:
    if verdict.proof and verdict.proof.reproduced and (name := _name(verdict)):
        patch = verdict.proof.patch and mask(verdict.proof.patch)
        masked = msgspec.structs.replace(verdict, proof=msgspec.structs.replace(verdict.proof, patch=patch))
        store.remember(name, msgspec.json.encode(masked))


def stored_proof(store: Store, verdict: Verdict) -> Verdict | None:
    name = _name(verdict) if verdict.verdict != "sent" else None
    data = store.recall(name) if name else None
    return msgspec.json.decode(data, type=Verdict) if data else None
