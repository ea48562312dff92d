"""A prompt, rendered for one turn."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from promptwire.assemble import spans, spool
from promptwire.assemble.budget import LossError, LossWarning, describe
from promptwire.assemble.layers import SEPARATOR, Part
from promptwire.assemble.receipt import Receipt, Section, as_note, spans_of
from promptwire.assemble.site import PromptWarning, warn
from promptwire.model.errors import PromptwireError
from promptwire.model.receipt import Cut
from promptwire.text.display import plural

# The end of a prompt is strong because little else is there.
MAX_TAIL_RULES = 5
MAX_TAIL_CHARS = 1_000


class _OneTurnMessage(dict[str, Any]):
    """Known by its type, so that it is left out if it comes back in a history."""


def joined(parts: Iterable[Part]) -> str:
    return SEPARATOR.join([part.passage.text for part in parts if part.passage.text])


def _role_and_content(message: object) -> tuple[object, object]:
    """Of a dict, a pair, or a framework's message object, which may have a type in place of a role."""
    if isinstance(message, tuple) and len(message) == 2:
        return message
    fields = message if isinstance(message, Mapping) else getattr(message, "__dict__", {})
    return fields.get("role") or fields.get("type"), fields.get("content")


class Turn:
    """What to send for one turn. Made by `Prompt.render`."""

    def __init__(
        self, sections: Sequence[Section], once: Sequence[Part], replaced: Callable[[], list[Part]] = list
    ) -> None:
        self._replaced = replaced
        self._sections = sections
        self._once_parts = once
        self._parts = [part for _, parts in sections for part in parts]
        self._system = joined(self._parts)
        self._parts += once
        self._cut_parts = [part for part in self._parts if part.cuts]
        tail = sections[-1][1]
        self._tail_size = len(tail), sum([len(part.passage.text) for part in tail])

    @property
    def system(self) -> str:
        """The system text. It ends with the tail, and never holds the one-turn text."""
        return self._system

    @property
    def once(self) -> str:
        """The one-turn text, or an empty string."""
        return joined(self._once_parts)

    @cached_property
    def cache_key(self) -> str:
        """Equal for equal system text, in any process. It is for your own caches and logs, and is never sent."""
        from hashlib import sha256

        return sha256(self._system.encode("utf-8", "surrogatepass")).hexdigest()

    @cached_property
    def receipt(self) -> Receipt:
        losses = tuple(cut for part in self._parts for cut in part.cuts)
        return Receipt(spans_of(self._sections), losses, spans_of([("once", self._once_parts)]))

    def messages(self, history: Iterable[Any] = ()) -> list[Any]:
        """A new list: the one system message, the history, then the one-turn text as a user message.

        A system message that opens the history is an earlier prompt, and is replaced. Any other system or
        developer message keeps its place as a user message, so that it is not lost and no system text follows the tail.
        """
        if isinstance(history, str | Mapping) or not isinstance(history, Iterable):
            raise PromptwireError(f"the history is a {type(history).__name__}", "pass a list of messages")
        messages: list[Any] = [{"role": "system", "content": self._system}] if self._system else []
        for index, message in enumerate(history):
            role, content = _role_and_content(message)
            if role not in ("system", "developer"):
                if not isinstance(message, _OneTurnMessage):
                    messages.append(message)
            elif (index or role == "developer") and content != self._system:
                messages.append({"role": "user", "content": content})
        if once := self.once:
            messages.append(_OneTurnMessage(role="user", content=once))
        return messages

    def __str__(self) -> str:
        return self._system

    def __repr__(self) -> str:
        return f"<Turn of {plural(len(self._system), 'character')}>"

    def _announce(self) -> None:
        """Silence is the fault: every cut is raised or warned of, and the recorder gets the receipt."""
        for part in self._cut_parts:
            if part.strict:
                raise LossError(describe(part.cuts), part.cuts[0].fix, part.cuts)
            warn(LossWarning(describe(part.cuts), part.cuts))
        rules, size = self._tail_size
        if rules > MAX_TAIL_RULES or size > MAX_TAIL_CHARS:
            warn(
                PromptWarning(
                    f"the tail is crowded: {plural(rules, 'rule')} in {plural(size, 'character')}, where each "
                    f"weakens the others; keep it within {MAX_TAIL_RULES} rules and {MAX_TAIL_CHARS:,} characters"
                )
            )
        if span := spans.current():
            gone = [each for each in spans_of([("mode", self._replaced())]) if each.layer != "separator"]
            cuts = [
                Cut("overwritten", each.text, "", each.path, each.line)
                for each in gone
                if each.text not in self._system
            ]
            spans.mark_turn(span, self._system, [*(cut for part in self._cut_parts for cut in part.cuts), *cuts])
        if spool.is_open():
            spool.write(as_note(self._system, self.once, self.receipt, self._parts))
