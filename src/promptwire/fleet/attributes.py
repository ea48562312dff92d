"""SQL that reads a span's attributes. Each look-up costs every row, so none is made for a name that no span has."""

from collections.abc import Collection, Mapping

from promptwire.model import span_marks

_OPERATIONS = {
    "gen_ai.operation.name": "{0} IN ('chat', 'generate_content', 'text_completion')",
    "openinference.span.kind": "{0} = 'LLM'",
    "llm.request.type": "{0} = 'chat'",
    "ai.operationId": "endsWith({0}, '.doGenerate') OR endsWith({0}, '.doStream')",
}
_CONTENT = (
    *("gen_ai.tool.definitions", "ai.prompt.tools"),
    *("gen_ai.input.messages", "gen_ai.prompt", "ai.prompt.messages", "input.value"),
)
_NUMBERED_CONTENT = ("llm.tools.", "llm.request.functions.", "gen_ai.prompt.", "llm.input_messages.", "llm.prompts.")
_TOKENS = ("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt")


class Attributes:
    """`names` is what `Table.attribute_names` gives."""

    def __init__(self, names: Mapping[str, Collection[str]]) -> None:
        self._names = names

    def _values(self, *names: str, column: str = "pw_strings") -> list[str]:
        return [f"{column}['{name}']" for name in names if name in self._names[column]]

    def has(self, name: str) -> bool:
        return bool(self._values(name))

    def text(self, *names: str, otherwise: str = "''", column: str = "pw_strings") -> str:
        """The first of these that is not empty."""
        for value in reversed(self._values(*names, column=column)):
            otherwise = value if otherwise == "''" else f"if(notEmpty({value}), {value}, {otherwise})"
        return otherwise

    @property
    def is_call(self) -> str:
        tests = [test.format(value) for name, test in _OPERATIONS.items() for value in self._values(name)]
        return f"({' OR '.join(tests or ['0'])})"

    @property
    def content(self) -> str:
        """The tools and the messages, as one text."""
        parts = self._values(*_CONTENT)
        if wanted := " OR ".join(f"startsWith(name, '{stem}')" for stem in _NUMBERED_CONTENT if self.has(stem)):
            numbered = f"arrayFilter((value, name) -> {wanted}, mapValues(pw_strings), mapKeys(pw_strings))"
            parts.append(f"arrayStringConcat({numbered}, '\\n')")
        if len(parts) > 1:
            return f"trimBoth(concatWithSeparator('\\n', {', '.join(parts)}), '\\n')"
        return parts[0] if parts else "''"

    @property
    def tokens(self) -> str:
        counts = [f"toUInt64OrZero({value})" for value in self._values(*_TOKENS)]
        counts += [f"toUInt64({value})" for value in self._values(*_TOKENS, column="pw_numbers")]
        return f"({' + '.join(counts or ['0'])})"

    @property
    def resource_release(self) -> str:
        return self.text(*span_marks.RELEASE_NAMES, column="pw_resource")

    @property
    def labels(self) -> dict[str, str]:
        return {
            "user": self.text("user.id", "enduser.id"),
            "model": self.text("gen_ai.request.model", "gen_ai.response.model", "llm.model_name", "ai.model.id"),
            "conversation": self.text("session.id", "gen_ai.conversation.id", otherwise="pw_trace"),
            "release": "served_by",
        }
