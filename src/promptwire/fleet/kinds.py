"""The SQL that sorts model calls into kinds. It judges nothing: it only keeps apart spans that may be judged apart."""

import json
import re
from collections.abc import Iterable, Sequence

from promptwire.fleet.attributes import Attributes
from promptwire.fleet.engines import Row, constant
from promptwire.fleet.passages import LINE_BREAK, MOST_PASSAGES, shared_passages, shared_start
from promptwire.fleet.tables import Table
from promptwire.model import span_marks
from promptwire.wire.traces import MARKS_OF_GAPS

SAMPLE = 2_000  # spans, from which frequent lines are learnt
MOST_NEEDLES = 2_000
_FREQUENT = 0.02  # of the sample
_NEEDLE = 48  # characters from each end of a line
_TOKEN = "\x01{}\x02"  # stands for a passage; JSON holds no such character
_MARKS = " \t\n.,;:!?*-#>。！？"
_SLOT = re.compile(r"\$?\{+[^{}]*\}+|%\(?\w*\)?[sd]")

LABELS = ("user", "model", "conversation", "release")
# The opening is the instructions; or, where they are among the messages, all before the first that a user wrote.
_PARTS = """{} AS instructions, {} AS content,
    position(content, '"user"') AS asked,
    if(notEmpty(instructions), 0, if(asked > 0, asked, length(content))) AS ends,
    replaceAll(substring(content, 1, ends), '\\n', '\\\\n') AS leading_messages"""
_OPENING = "instructions", "leading_messages"  # one of the two is empty
_LINES = "splitByString('\\\\n', concat({}, {})) AS lines, arrayMap(line -> farmFingerprint64(line), lines) AS hashes"
EXAMPLE = "(pw_time, pw_trace, pw_span, pw_strings, pw_numbers, served_by, receipt)"


def needles_of(texts: Iterable[str]) -> list[str]:
    """Both ends of each line's fixed text, with and without its punctuation, in plain text and in JSON."""
    found = dict.fromkeys(MARKS_OF_GAPS)
    for line in (line.strip() for text in texts for line in text.encode("utf-8", "replace").decode().split("\n")):
        parts = _SLOT.split(f"\n{line}")
        bare = [part.strip(_MARKS) for part in parts]
        ends = [parts[0].rstrip(_MARKS)[:_NEEDLE], parts[-1][-_NEEDLE:]]
        for end in (*ends, *(end for part in bare for end in (part[:_NEEDLE], part[-_NEEDLE:]))):
            if any(map(str.isalnum, end)):
                found |= dict.fromkeys([end, json.dumps(end)[1:-1], json.dumps(end, ensure_ascii=False)[1:-1]])
    return list(found)


def _pattern(needle: str) -> str:
    return re.sub(r"[^\w\x80-\U0010ffff]", lambda found: f"\\x{ord(found[0]):02x}", needle)


def _sample_of(source: str) -> str:
    return f"(SELECT * FROM {source} LIMIT {SAMPLE})"


class Kinds:
    def __init__(self, table: Table, since: float | None) -> None:
        self._table = table
        self._spans = table.spans(since)
        self._read = read = Attributes(table.attribute_names(since))
        self._parts = _PARTS.format(read.text("gen_ai.system_instructions"), read.content)
        self.frequent: list[int] = []  # the hashes of lines
        self.needles: Sequence[str] = MARKS_OF_GAPS
        self._passages: list[str] = []
        self._start = ""
        self.edits: Sequence[float] = ()  # the times at which a prompt file changed
        marked = f"SELECT 1 FROM {self._spans} WHERE notEmpty({read.text(span_marks.RECEIPT)}) AND NOT {read.is_call}"
        self._is_marked_above = read.has(span_marks.RECEIPT) and bool(self._rows(f"{marked} LIMIT 1"))

    def _rows(self, sql: str, **values: object) -> list[Row]:
        values |= {"frequent": self.frequent, "edits": sorted(self.edits), "start": self._start}
        tokens = [_TOKEN.format(at) for at in range(len(self._passages))]
        values |= {"needles": [_pattern(needle) for needle in (*tokens, *self.needles)], "passages": self._passages}
        return self._table.engine.rows(sql, values, self._table.names)

    @property
    def _calls(self) -> str:
        """The library marks the span that is current, which is often the parent of the model call's own."""
        read = self._read
        own, release = read.text(span_marks.RECEIPT), read.text(span_marks.RELEASE)
        join, above = "", ("''", read.resource_release)
        if self._is_marked_above:
            parents = (
                f"SELECT pw_trace AS its_trace, pw_span AS its_span, {own} AS its_receipt, {release} AS its_release"
            )
            join = f"GLOBAL ANY LEFT JOIN ({parents} FROM {self._spans} WHERE notEmpty({own})) AS above"
            join += " ON pw_trace = its_trace AND pw_parent = its_span"
            above = "its_receipt", f"if(notEmpty(its_release), its_release, {read.resource_release})"
        return f"""(SELECT pw_time, pw_trace, pw_span, pw_strings, pw_numbers,
            {read.text(span_marks.RECEIPT, otherwise=above[0])} AS receipt,
            {read.text(span_marks.RELEASE, otherwise=above[1])} AS served_by
            FROM (SELECT * FROM {self._spans} WHERE {read.is_call}) AS calls {join})"""

    @property
    def _with_kind(self) -> str:
        def held(text: str) -> str:
            found = f"multiMatchAllIndices({text}, {constant('needles', 'Array(String)')})"
            return f"arraySum(index -> intHash64(index), {found})"

        def has_start(text: str) -> str:
            return f"startsWith({text}, {constant('start', 'String')})"

        def shortened(text: str) -> str:
            if self._start:
                skipped = len(self._start.removesuffix(LINE_BREAK).encode())
                text = f"substring({text}, 1 + {skipped} * {has_start(text)})"
            for at in range(len(self._passages)):
                passage = f"{constant('passages', 'Array(String)')}[{at + 1}]"
                text = f"replaceOne({text}, {passage}, '\\\\n{_TOKEN.format(at)}\\\\n')"
            return text

        frequent = constant("frequent", "Array(UInt64)")
        return f"""WITH {self._parts}, {_LINES.format(*map(shortened, _OPENING))},
            arrayMap(hash -> hash IN (SELECT arrayJoin({frequent})), hashes) AS is_frequent,
            concat('\\n', arrayStringConcat(arrayFilter((_, known) -> NOT known, lines, is_frequent), '\\n')) AS rare,
            substring(content, ends + 1) AS rest,
            cityHash64(
                arraySum((hash, known) -> hash * known, hashes, is_frequent), {" OR ".join(map(has_start, _OPENING))},
                {held("rare")}, {held("rest")},
                served_by, receipt,
                arrayCount(edit -> edit <= pw_time, {constant("edits", "Array(Float64)")}),
                endsWith(instructions, ']'), empty(content),
                startsWith(content, '['), endsWith(content, ']') OR endsWith(content, '}}'),
                greatest(2, least(8, intDiv(8 * {self._read.tokens}, length(instructions) + length(content) + 200)))
            ) AS kind"""

    def learn_frequent_lines(self) -> None:
        sample, lines = _sample_of(self._calls), f"WITH {self._parts}, {_LINES.format(*_OPENING)}"
        rows = self._rows(f"""{lines} SELECT arrayJoin(arrayDistinct(arrayPushBack(hashes, 0))) AS hash,
            count() AS n FROM {sample} GROUP BY hash ORDER BY n DESC LIMIT 3000""")
        counts = {row["hash"]: row["n"] for row in rows if row["n"] >= max(2, _FREQUENT * rows[0]["n"])}
        self.frequent = list(counts)
        examples = self._rows(f"{lines} SELECT lines, hashes FROM {self._calls} LIMIT {MOST_PASSAGES}")
        self._passages = shared_passages(examples, counts)
        self._start = shared_start(examples, counts, self._passages)

    def count(self, most: int, sampled: bool = False) -> list[Row]:
        """The commonest kinds, each with its count, its first and last time and an example; and the total."""
        calls = _sample_of(self._calls) if sampled else self._calls
        return self._rows(f"""{self._with_kind}
            SELECT kind, count() AS n, sum(n) OVER () AS total, min(pw_time) AS first, max(pw_time) AS last,
                any({EXAMPLE}) AS example FROM {calls} GROUP BY kind ORDER BY n DESC, first LIMIT {most}""")

    def split(self, by: str, most: int) -> list[Row]:
        return self._rows(f"""{self._with_kind} SELECT kind, {self._read.labels[by]} AS name, count() AS n
            FROM {self._calls} GROUP BY kind, name ORDER BY n DESC, name LIMIT {most}""")

    def spread(self, failed: Sequence[int], judged: Sequence[int], labels: Sequence[str], most: int) -> list[Row]:
        """For each label, the names with the most failures, and how many names have any."""
        pairs = ", ".join(f"('{label}', {self._read.labels[label]})" for label in labels)
        return self._rows(
            f"""{self._with_kind} SELECT label, name, lost, `of`, count() OVER (PARTITION BY label) AS names FROM (
                SELECT pair.1 AS label, pair.2 AS name,
                    countIf(has({constant("failed", "Array(UInt64)")}, kind)) AS lost,
                    count() AS `of` FROM (SELECT kind, [{pairs}] AS pairs FROM {self._calls}) ARRAY JOIN pairs AS pair
                WHERE has({constant("judged", "Array(UInt64)")}, kind) GROUP BY label, name HAVING lost > 0)
            ORDER BY lost DESC, name LIMIT {most} BY label""",
            failed=list(failed),
            judged=list(judged),
        )

    def of_trace(self, trace: str) -> list[Row]:
        sql = f"SELECT {EXAMPLE} AS example FROM {self._calls} WHERE pw_trace = {constant('trace', 'String')}"
        return self._rows(f"{sql} ORDER BY pw_time LIMIT 10000", trace=trace.strip().lower())
