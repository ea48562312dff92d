"""Finds the commit that a trace says served a request."""

import re
from contextlib import suppress

from msgspec.structs import replace

from promptwire.model.errors import PromptwireError
from promptwire.model.request import Exchange
from promptwire.sources.git import Revision


class Releases:
    def __init__(self, cwd: str) -> None:
        self._cwd = cwd
        self._commits: dict[str, str] = {"": ""}

    def commit(self, release: str) -> str:
        """Empty where the name is no commit or tag here, as a version number often is not."""
        if release not in self._commits:
            self._commits[release] = ""
            for ref in (f"v{release}", release):
                with suppress(PromptwireError):
                    self._commits[release] = Revision(ref, self._cwd).commit
        return self._commits[release]

    def vetted(self, exchange: Exchange) -> Exchange:
        """Against other files than those that served it, an absence proves nothing."""
        if not re.fullmatch(r"(?=.*[a-f])[0-9a-f]{7,64}", exchange.release) or self.commit(exchange.release):
            return exchange
        gap = f"it was served by the commit {exchange.release[:12]}, which this clone lacks; fetch it"
        return replace(exchange, gaps=tuple(dict.fromkeys([*exchange.gaps, gap])))
