"""Finds the table of spans, and restates it in one set of columns whichever product wrote it."""

import os
import re
from collections.abc import Callable, Mapping

from msgspec import Struct

from promptwire.fleet.engines import Engine, embedded, server
from promptwire.model.errors import PromptwireError
from promptwire.model.span_marks import RELEASE

_FILE = re.compile(r"(?i).*?(\.(?:parquet|(?:json|jsonl|ndjson)(?:\.gz|\.zst)?))")
_INPUT = "ifNull(input, '')"

Pairs = str | Mapping[str, str]  # a Map column, or SQL for each value by its name


class Schema(Struct, frozen=True):
    """SQL for each column."""

    tables: tuple[str, ...]  # the usual names, best first
    sign: str  # a column that only this schema has
    time: str
    ids: tuple[str, str, str]  # of the trace, the span and its parent
    strings: Pairs
    resource: Pairs
    numbers: Pairs | None = None  # attributes that are kept apart from the strings
    only: str = "1"

    @property
    def maps(self) -> dict[str, Pairs]:
        return {"pw_strings": self.strings, "pw_resource": self.resource, "pw_numbers": self.numbers or {"": "0"}}


def _as_map(pairs: Pairs) -> str:
    if isinstance(pairs, str):
        return pairs
    return "map(" + ", ".join(f"'{name}', {value}" for name, value in pairs.items()) + ")"


_COLLECTOR = Schema(
    ("otel_traces",),
    "SpanAttributes",
    "Timestamp",
    ("TraceId", "SpanId", "ParentSpanId"),
    "SpanAttributes",
    "ResourceAttributes",
)
_SIGNOZ = Schema(
    ("distributed_signoz_index_v3", "signoz_index_v3"),
    "attributes_string",
    "timestamp",
    ("toString(trace_id)", "span_id", "parent_span_id"),
    "attributes_string",
    "resources_string",
    numbers="attributes_number",
)
_LANGFUSE = Schema(
    ("events_full",),
    "provided_model_name",
    "start_time",
    ("trace_id", "span_id", "parent_span_id"),
    {
        "gen_ai.operation.name": "'chat'",
        "gen_ai.request.model": "ifNull(provided_model_name, '')",
        "gen_ai.input.messages": f"if(JSONHas({_INPUT}, 'messages'), JSONExtractRaw({_INPUT}, 'messages'), {_INPUT})",
        "gen_ai.tool.definitions": f"if(startsWith({_INPUT}, '{{'), JSONExtractRaw({_INPUT}, 'tools'), '')",
        "gen_ai.usage.input_tokens": "toString(provided_usage_details['input'])",
        "user.id": "user_id",
        "session.id": "session_id",
    },
    {RELEASE: "release"},
    only="type = 'GENERATION' AND is_deleted = 0",
)
_SCHEMAS = (_COLLECTOR, _SIGNOZ, _LANGFUSE)

_PAIRS = "Array(Tuple(key String, value Map(String, String)))"
_SPAN = f"Tuple(traceId String, spanId String, parentSpanId String, startTimeUnixNano String, attributes {_PAIRS})"
_EXPORT = f"Array(Tuple(resource Tuple(attributes {_PAIRS}), scopeSpans Array(Tuple(spans Array({_SPAN})))))"
_AS_MAP = "CAST(arrayMap(pair -> (pair.key, mapValues(pair.value)[1]), {}), 'Map(LowCardinality(String), String)')"
_LOAD = f"""
CREATE TABLE default.otel_traces ENGINE = MergeTree ORDER BY tuple() AS
SELECT fromUnixTimestamp64Nano(toInt64OrZero(span.startTimeUnixNano)) AS Timestamp, span.traceId AS TraceId,
    span.spanId AS SpanId, span.parentSpanId AS ParentSpanId, {_AS_MAP.format("span.attributes")} AS SpanAttributes,
    {_AS_MAP.format("batch.resource.attributes")} AS ResourceAttributes
FROM file({{files:String}}, JSONAsString)
ARRAY JOIN JSONExtract(json, 'resourceSpans', '{_EXPORT}') AS batch
ARRAY JOIN arrayFlatten(batch.scopeSpans.spans) AS span"""


class Table(Struct, frozen=True):
    engine: Engine
    schema: Schema
    source: str  # SQL
    names: dict[str, str]  # the parameters in it

    def _rows_since(self, since: float | None) -> str:
        recent = "1" if since is None else f"{self.schema.time} >= toDateTime64({since:.3f}, 3)"
        return f"FROM {self.source} WHERE {self.schema.only} AND {recent}"

    def spans(self, since: float | None) -> str:
        trace, span, parent = self.schema.ids
        maps = ", ".join(f"{_as_map(pairs)} AS {column}" for column, pairs in self.schema.maps.items())
        return f"""(SELECT toFloat64({self.schema.time}) AS pw_time, {trace} AS pw_trace, {span} AS pw_span,
            {parent} AS pw_parent, {maps} {self._rows_since(since)})"""

    def attribute_names(self, since: float | None) -> dict[str, set[str]]:
        """For each map of `spans`, the names that any span has. A numbered one is given up to its number."""

        def stored(column: str) -> set[str]:
            names = f"SELECT DISTINCT arrayJoin({column}.keys) AS name {self._rows_since(since)}"
            sql = f"SELECT DISTINCT replaceRegexpOne(name, '[0-9].*', '') AS stem FROM ({names})"
            return {row["stem"] for row in self.engine.rows(sql, names=self.names)}

        maps = self.schema.maps.items()
        return {column: stored(pairs) if isinstance(pairs, str) else set(pairs) for column, pairs in maps}


def open_table(place: str, scratch: str, progress: Callable[[int], None]) -> Table:
    """`place` is a URL, a folder or a file. `scratch` is an empty folder that outlives the table."""
    if "://" not in place:
        return _of_files(place, scratch, progress)
    engine, database, name = server(place, progress)
    if name == "events_core":
        raise PromptwireError("Langfuse shortens the input in events_core", "name the table events_full")
    signs = ", ".join(f"'{schema.sign}'" for schema in _SCHEMAS)
    columns = engine.rows(f"SELECT database, table, name FROM system.columns WHERE name IN ({signs})")
    for schema in _SCHEMAS:
        for wanted in [name] if name else schema.tables:
            fitting = (row for row in columns if (row["table"], row["name"]) == (wanted, schema.sign))
            found = [row["database"] for row in fitting if database in ("", row["database"])]
            if len(found) > 1:
                raise PromptwireError(f"{wanted} is in {' and '.join(found)}", "end the URL with /DATABASE")
            if found:
                names = {"database": found[0], "table": wanted}
                return Table(engine, schema, "{database:Identifier}.{table:Identifier}", names)
    raise PromptwireError(
        f"{engine.name} shows this user no table of spans" + f" at {database}/{name}" * bool(database),
        "end the URL with /DATABASE/TABLE, for a table of the OpenTelemetry Collector, SigNoz or Langfuse",
    )


def _of_files(place: str, scratch: str, progress: Callable[[int], None]) -> Table:
    paths = [os.path.join(folder, name) for folder, _, names in os.walk(place) for name in names]
    found = {path: match[1].lower() for path in paths or [place] if (match := _FILE.fullmatch(path))}
    if not found or not os.path.exists(place):
        raise PromptwireError(f"{place} holds no .json, .jsonl or .parquet file", "name a folder of them, or a URL")
    kinds = {suffix == ".parquet" for suffix in found.values()}
    if len(kinds) > 1:
        raise PromptwireError(f"{place} holds both JSON and Parquet", "keep each in a folder of its own")
    for number, (path, suffix) in enumerate(sorted(found.items())):  # a real name may hold a pattern's characters
        os.symlink(os.path.abspath(path), os.path.join(scratch, f"spans-{number}{suffix}"))
    engine = embedded(place, os.path.join(scratch, "engine"), progress)
    names = {"files": os.path.join(scratch, "spans-*")}
    if kinds == {False}:
        engine.rows(_LOAD, names=names)
        return Table(engine, _COLLECTOR, "default.otel_traces", {})
    source = "file({files:String}, Parquet)"
    columns = {row["name"] for row in engine.rows(f"DESCRIBE {source}", names=names)}
    if (schema := next((schema for schema in _SCHEMAS if schema.sign in columns), None)) is None:
        fix = "export a table of the OpenTelemetry Collector, SigNoz or Langfuse with all its columns"
        raise PromptwireError(f"the Parquet files in {place} do not hold spans", fix)
    return Table(engine, schema, source, names)
