"""The current prompt of one conversation, for frameworks that make the model calls themselves."""

from collections.abc import Hashable

from msgspec.structs import replace

from promptwire.assemble.layers import Layer, Text
from promptwire.assemble.prompt import Prompt, one_turn_layer, prompt_of
from promptwire.assemble.site import call_site
from promptwire.assemble.turn import Turn, joined
from promptwire.model.errors import PromptwireError

_MAX_OPEN_TURNS = 256


class Steering:
    """What every integration offers. A change applies from the next model call, even in the middle of a turn."""

    def __init__(self, prompt: Prompt) -> None:
        self._prompt = _checked(prompt)
        self._prompt_site = call_site()
        self._waiting_once: list[Layer] = []
        self._once_by_turn: dict[Hashable, list[Layer]] = {}

    @property
    def prompt(self) -> Prompt:
        """Assign to change it. The tail rules and values of the old prompt stay."""
        return self._prompt

    @prompt.setter
    def prompt(self, prompt: Prompt) -> None:
        stack = _checked(prompt)._stack
        # The old rules' placeholders may need the old values.
        both, _ = self._prompt._stack.absorb([prompt])
        self._prompt = prompt_of(replace(stack, tail=both.tail, values=both.values))
        self._on_prompt_change()

    def mode(self, layer: str | Layer | Prompt | None, *more: str | Layer | Prompt) -> None:
        """As `Prompt.mode`, on the current prompt."""
        self.prompt = self._prompt.mode(layer, *more)

    def once(self, text: str | Layer) -> None:
        """Sends the text from the next model call to the end of that call's turn. It never enters the history."""
        self._waiting_once.append(one_turn_layer(text))
        self._on_prompt_change()

    def _on_prompt_change(self) -> None:
        pass

    def _render_turn(self, key: Hashable, inline: bool = False, instead: str | None = None, ahead: str = "") -> Turn:
        """For one model call of the turn `key`.

        `instead` is text that the framework put in place of the baseline, and `ahead` is text that it put before it.
        """
        if self._waiting_once:
            waiting, self._waiting_once = self._waiting_once, []
            self._once_by_turn.setdefault(key, []).extend(waiting)
            if len(self._once_by_turn) > _MAX_OPEN_TURNS:
                del self._once_by_turn[next(iter(self._once_by_turn))]
        once, stack = self._once_by_turn.get(key, []), self._prompt._stack
        if instead is not None:
            stack = replace(stack, baseline=self._foreign(_without_ending(instead, stack.turn(once, inline))))
        elif ahead:
            stack = replace(stack, baseline=self._foreign(ahead) + stack.baseline)
        turn = stack.turn(once, inline)
        turn._announce()
        return turn

    def _end_turn(self, key: Hashable, answered: bool = True) -> None:
        """A turn that was begun early and thrown away hands its one-turn text to the next."""
        once = self._once_by_turn.pop(key, [])
        if not answered:
            self._waiting_once[:0] = once

    def _replace_baseline(self, text: str) -> None:
        """The framework's own way of replacing instructions: all goes but the tail."""
        turn = self._prompt._stack.turn()
        if text != turn.system:
            rest = _without_ending(text, turn, ("tail",))
            self._prompt = self._prompt.replace(Text(rest, "literal", call_site()))

    def _foreign(self, text: str) -> tuple[Layer, ...]:
        return (Text(text, "literal", self._prompt_site, "framework"),)


def _checked(prompt: object) -> Prompt:
    if not isinstance(prompt, Prompt):
        raise PromptwireError(f"the prompt is a {type(prompt).__name__}", "pass promptwire.Prompt(...)")
    return prompt


def _without_ending(text: str, turn: Turn, sections: tuple[str, ...] = ("mode", "once", "tail")) -> str:
    """Text that was built from ours already holds the ending that is about to follow it."""
    ending = joined(part for section, parts in turn._sections if section in sections for part in parts)
    before, found, after = text.rpartition(ending) if ending else ("", "", text)
    if not found or before[-1:] not in ("", "\n"):
        return text
    return "\n\n".join(filter(None, (before.rstrip(), after.strip())))
