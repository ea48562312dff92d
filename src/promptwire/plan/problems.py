"""A fault in the user's files, kept as a value so that it can be listed, linted or raised."""

from msgspec import Struct

from promptwire.model.errors import PromptwireError
from promptwire.model.passage import Place
from promptwire.model.workspace import Setting
from promptwire.text.display import short_path


class Problem(Struct, frozen=True):
    place: Place
    message: str
    fix: str
    name: str = ""  # the placeholder, when the problem is that it has no value

    def error(self, setting: Setting) -> PromptwireError:
        path = short_path(self.place.path, setting.cwd, setting.home)
        return PromptwireError(f"{path}:{self.place.line}: {self.message}", self.fix)
