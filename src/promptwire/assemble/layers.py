"""What a prompt is made of, and the two simplest kinds: text and tail rules."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence

from msgspec import Struct

from promptwire.assemble.filling import Syntax, Traced, Values, check_syntax, compile_form
from promptwire.assemble.site import Site, call_site
from promptwire.model.errors import PromptwireError
from promptwire.model.passage import Passage
from promptwire.model.receipt import Cut

SEPARATOR = "\n\n"
NOTHING = Passage("", ())


class Part(Struct, frozen=True):
    """What a layer gives to one turn. Parts with text are joined by a blank line."""

    kind: str
    passage: Traced
    site: Site  # where the layer was made
    path: str = ""  # the file or folder that it reads
    written: str | None = None  # for text given in code: the lines that the passage's pieces count, from `site.line`
    cuts: tuple[Cut, ...] = ()
    on_demand: tuple[Cut, ...] = ()
    tools: tuple[str, ...] = ()
    owner: str = ""
    strict: bool = False


class Layer(ABC):
    """One ingredient of a Prompt. Made by `text`, `file`, `files`, `skills`, `memory` and `tail`."""

    _can_cut = False
    _reads_disk = False

    @property
    def _identity(self) -> Hashable:
        """Equal for layers that always give the same text, so that a tail rule given again is not kept twice."""
        return self

    def _version(self) -> object:
        """For a layer that reads the disk: equal for as long as what it reads is the same."""
        return None

    @abstractmethod
    def _parts(self, values: Values) -> Sequence[Part]: ...


class Text(Layer):
    def __init__(self, text: str, syntax: Syntax, site: Site, kind: str = "text", tools: tuple[str, ...] = ()) -> None:
        self._written = text if text.strip() else ""
        self._form = compile_form(self._written, site.path, site.line, syntax)
        self._site = site
        self._kind = kind
        self._tools = tools

    @property
    def _identity(self) -> Hashable:
        return self._written, type(self._form)

    def _parts(self, values: Values) -> Sequence[Part]:
        return (Part(self._kind, self._form.fill(values), self._site, "", self._written, tools=self._tools),)


class Tail(Layer):
    def __init__(self, rules: tuple[Layer, ...]) -> None:
        self._rules = rules

    def _parts(self, values: Values) -> Sequence[Part]:
        return [part for rule in self._rules for part in rule._parts(values)]


def as_layer(item: object, site: Site) -> Layer:
    if isinstance(item, Layer):
        return item
    if isinstance(item, str):
        return Text(item, "template", site)
    if hasattr(item, "__fspath__"):
        fix = "wrap the path in promptwire.file(...)"
    elif isinstance(item, list | tuple):
        fix = "pass each layer as an argument of its own, with `*` before the list"
    else:
        fix = "pass a string, or what text, file, files, skills, memory or tail returned"
    raise PromptwireError(f"{site.path}:{site.line}: a {type(item).__name__} is not a layer", fix)


def text(text: str, *, syntax: Syntax = "template", source: str | None = None) -> Layer:
    """A string in another syntax than `{{ name }}`: "format" for `str.format`, "literal" to fill in nothing.

    `source` says where it is kept, such as "crm:rules/12". Reports then name that, and not the line of this call.
    """
    check_syntax(syntax)
    if not isinstance(text, str):
        raise PromptwireError(f"text() was given a {type(text).__name__}", "pass a string")
    return Text(text, syntax, Site(source, 1) if source else call_site())


def tail(*rules: str | Layer) -> Layer:
    """Rules that end the system text on every path. Once a Prompt has one, nothing removes it."""
    site = call_site()
    layers: list[Layer] = []
    for rule in rules:
        layer = as_layer(rule, site)
        if layer._can_cut:
            problem = f"{site.path}:{site.line}: a tail rule cannot have a budget or be optional"
            raise PromptwireError(problem, "put this layer before the tail")
        layers += layer._rules if isinstance(layer, Tail) else [layer]
    return Tail(tuple(layers))
