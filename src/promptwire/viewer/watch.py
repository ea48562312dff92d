"""Follows a store that other processes add to, prune, delete and make again."""

import threading
from collections.abc import Callable

from promptwire.store.store import Store


class Watch:
    """When requests have gone, `store` is opened anew, so that nothing read from it earlier is shown again."""

    def __init__(self, open_store: Callable[[], Store]) -> None:
        self._open_store = open_store
        self._lock = threading.Lock()
        self._version: int | None = None
        self.store = open_store()
        self.edition = 0  # how many times it was opened anew
        self._newest = self.count = 0

    def look(self) -> None:
        with self._lock:
            is_gone = self.store.database.is_gone()
            if not is_gone and self._version == self.store.version():
                return
            if is_gone or self.store.count(up_to=self._newest) < self.count:
                self.store = self._open_store()
                self.edition += 1
            self._version = self.store.version()
            self._newest = max((record.id for record in self.store.page(1)), default=0)
            self.count = self.store.count(up_to=self._newest)
