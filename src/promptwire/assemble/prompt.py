"""The prompt: a baseline, a mode and a tail, and the three ways to add to them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from promptwire.assemble.filling import Values
from promptwire.assemble.layers import Layer, Part, Tail, as_layer
from promptwire.assemble.site import call_site
from promptwire.assemble.turn import Turn
from promptwire.model.errors import PromptwireError

_UNCHANGING = frozenset({str, int, float, bool})

_MOST_REPLACED = 16


class Stack(Struct, frozen=True):
    baseline: tuple[Layer, ...] = ()
    mode: tuple[Layer, ...] = ()
    tail: tuple[Layer, ...] = ()
    values: dict[str, object] = {}
    replaced: tuple[Layer, ...] = ()  # the latest that a mode or a new baseline took the place of

    def replacing(self, layers: tuple[Layer, ...]) -> "Stack":
        return replace(self, replaced=tuple(dict.fromkeys(layers + self.replaced))[:_MOST_REPLACED])

    def absorb(self, items: Sequence[object]) -> tuple["Stack", tuple[Layer, ...]]:
        """Takes in the items' tail rules and values, and gives back their other layers.

        Every way in passes through here, and the tail only grows: that is why no call can lose a tail rule.
        """
        site = call_site()
        layers: list[Layer] = []
        tail, values = self.tail, self.values
        for item in items:
            if isinstance(item, Prompt):
                inner = item._stack
                layers += inner.baseline + inner.mode
                tail, values = tail + inner.tail, values | inner.values
            elif isinstance(layer := as_layer(item, site), Tail):
                tail += layer._rules
            else:
                layers.append(layer)
        return replace(self, tail=tuple({rule._identity: rule for rule in tail}.values()), values=values), tuple(layers)

    def turn(self, once: Sequence[Layer] = (), inline: bool = False) -> Turn:
        """`inline` puts the one-turn text in the system text, for servers that would keep a message."""
        values = self.values
        sections = [("baseline", _parts(self.baseline, values)), ("mode", _parts(self.mode, values))]
        once_parts = _parts(once, values)
        if inline:
            sections.append(("once", once_parts))
        # Two rules that come to the same text are said once.
        rules = {part.passage.text: part for part in _parts(self.tail, values) if part.passage.text}
        return Turn([*sections, ("tail", list(rules.values()))], () if inline else once_parts, self._replaced_parts)

    def _replaced_parts(self) -> list[Part]:
        parts: list[Part] = []
        for layer in (layer for layer in self.replaced if layer not in self.baseline + self.mode):
            with suppress(PromptwireError):  # its file or its values may be gone
                parts += layer._parts(self.values)
        return parts


def _parts(layers: Sequence[Layer], values: Values) -> list[Part]:
    return [part for layer in layers for part in layer._parts(values)] if layers else []


def _copied(values: Values | None) -> dict[str, object]:
    if values is not None and not isinstance(values, dict) and not isinstance(values, Mapping):
        raise PromptwireError(f"values is a {type(values).__name__}", "pass a mapping from names to values")
    return dict(values or {})


def one_turn_layer(once: object) -> Layer:
    layer = as_layer(once, call_site())
    if isinstance(layer, Tail):
        raise PromptwireError("a tail rule cannot last for one turn only", "pass it to append(), or pass plain text")
    return layer


class _Rendered(Struct, frozen=True):
    values: Values
    kinds: list[type]  # 1 equals True, and is spelt differently
    versions: list[object] | None
    turn: Turn


class Prompt:
    """Layers in order, then the mode, then the tail. Immutable: each method gives a new Prompt."""

    __slots__ = ("_last", "_stack")

    def __init__(self, *layers: "str | Layer | Prompt", values: Values | None = None) -> None:
        stack, baseline = Stack().absorb(layers)
        self._stack: Stack = replace(stack, baseline=baseline, values=stack.values | _copied(values))
        self._last: _Rendered | None = None

    def append(self, *layers: "str | Layer | Prompt") -> "Prompt":
        """Adds to the baseline for good, so that it outlasts every mode switch."""
        stack, added = self._stack.absorb(layers)
        return prompt_of(replace(stack, baseline=stack.baseline + added))

    def mode(self, layer: "str | Layer | Prompt | None", *more: "str | Layer | Prompt") -> "Prompt":
        """The baseline, this wording in place of any other mode's, then the tail. `mode(None)` leaves the mode."""
        stack, mode = self._stack.absorb(more if layer is None else (layer, *more))
        return prompt_of(replace(stack.replacing(stack.mode), mode=mode))

    def replace(self, *layers: "str | Layer | Prompt") -> "Prompt":
        """A new baseline and no mode. Only the tail and the values stay."""
        stack, baseline = self._stack.absorb(layers)
        return prompt_of(replace(stack.replacing(stack.baseline + stack.mode), baseline=baseline, mode=()))

    def with_values(self, values: Values) -> "Prompt":
        """Adds these values, in place of any with the same names."""
        return prompt_of(replace(self._stack, values=self._stack.values | _copied(values)))

    def render(self, *, once: str | Layer | None = None, values: Values | None = None) -> Turn:
        """Reads files that changed and fills in values. `once` and `values` hold for this turn only."""
        stack = self._stack if values is None else replace(self._stack, values=self._stack.values | _copied(values))
        turn = self._plain_turn(stack) if once is None else stack.turn((one_turn_layer(once),))
        turn._announce()
        return turn

    def _plain_turn(self, stack: Stack) -> Turn:
        """The last turn again, if no file and no value has changed."""
        last, values = self._last, stack.values
        kinds = list(map(type, values.values()))
        if not _UNCHANGING.issuperset(kinds):
            return stack.turn()
        versions = None
        # Files are looked at here only once the values repeat, or a render with new ones would look twice.
        if last and last.values == values and last.kinds == kinds:
            versions = [layer._version() for layer in stack.baseline + stack.mode + stack.tail if layer._reads_disk]
            if versions == last.versions:
                return last.turn
        turn = stack.turn()
        self._last = _Rendered(values, kinds, versions, turn)
        return turn

    @property
    def cache_key(self) -> str:
        """That of `render()`: equal for equal system text."""
        return self.render().cache_key

    def diagram(self, format: Literal["text", "mermaid"] = "text") -> str:
        """Each layer with its source, its size and what was cut from it."""
        from promptwire.assemble.diagram import draw

        return draw(self._stack.turn()._sections, format)

    def __str__(self) -> str:
        return self.render().system

    def __repr__(self) -> str:
        stack = self._stack
        return f"<Prompt baseline={len(stack.baseline)} mode={len(stack.mode)} tail={len(stack.tail)}>"


def prompt_of(stack: Stack) -> Prompt:
    prompt = object.__new__(Prompt)
    prompt._stack, prompt._last = stack, None
    return prompt
