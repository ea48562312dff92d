"""A small value that satisfies a JSON Schema, for callers that will not take prose."""

import math
from typing import Any

_MAX_DEPTH = 24
_MAX_LENGTH = 1000
_MAX_VALUES = 20_000
_FORMATS = {
    "date-time": "2000-01-01T00:00:00Z",
    "date": "2000-01-01",
    "time": "00:00:00Z",
    "duration": "PT1S",
    "email": "stand-in@example.com",
    "hostname": "example.com",
    "uri": "https://example.com/",
    "uuid": "00000000-0000-4000-8000-000000000000",
    "ipv4": "127.0.0.1",
    "ipv6": "::1",
}


def example(schema: dict[str, Any], text: str = "stand-in") -> Any:
    """Honours types, required fields, choices, bounds, formats and local references; not `pattern`."""
    try:
        return _Builder(schema, text).value(schema or {"type": "object"}, 0)
    except (_Endless, TypeError, ValueError, AttributeError, LookupError, ArithmeticError):
        return {}


class _Endless(Exception):
    """This branch refers to itself for ever."""


class _Builder:
    def __init__(self, root: dict[str, Any], text: str) -> None:
        self._text = text
        self._root = root
        self._values = 0

    def value(self, schema: Any, depth: int) -> Any:
        self._values += 1
        if depth > _MAX_DEPTH or self._values > _MAX_VALUES:
            raise _Endless
        if not isinstance(schema, dict):
            return None
        schema = self._flatten(schema, depth)
        if "const" in schema:
            return schema["const"]
        if schema.get("enum"):
            return schema["enum"][0]
        if choices := schema.pop("anyOf", None) or schema.pop("oneOf", None):
            return self._first_finite([{**schema, **choice} for choice in choices], depth)
        kind = schema.get("type") or ("object" if "properties" in schema else "array" if "items" in schema else "")
        if isinstance(kind, list):
            return self._first_finite([{**schema, "type": one} for one in kind], depth)
        return self._of_kind(kind.lower(), schema, depth)

    def _flatten(self, schema: dict[str, Any], depth: int) -> dict[str, Any]:
        """A copy with what it refers to, and all of `allOf`, merged in."""
        if depth > _MAX_DEPTH:
            raise _Endless
        merged = dict(schema)
        parts = list(merged.pop("allOf", ()))
        if reference := merged.pop("$ref", None):
            target = self._root
            for key in reference.split("/")[1:]:
                target = target[key.replace("~1", "/").replace("~0", "~")]
            parts.append(target)
        for part in parts:
            self._values += 1
            if self._values > _MAX_VALUES:
                raise _Endless
            part = self._flatten(part, depth + 1)
            joined = {key: [*part[key], *merged[key]] for key in ["required"] if key in part and key in merged}
            fields = {key: {**part[key], **merged[key]} for key in ["properties"] if key in part and key in merged}
            merged = {**part, **merged, **joined, **fields}
        return merged

    def _first_finite(self, choices: list[dict[str, Any]], depth: int) -> Any:
        # Null ends a recursive type at once.
        for choice in sorted(choices, key=lambda choice: str(choice.get("type")).lower() != "null"):
            try:
                return self.value(choice, depth + 1)
            except _Endless:
                continue
        raise _Endless

    def _of_kind(self, kind: str, schema: dict[str, Any], depth: int) -> Any:
        if kind == "object":
            fields = schema.get("properties", {})
            return {name: self.value(fields.get(name, {}), depth + 1) for name in schema.get("required", ())}
        if kind == "array":
            items = list(schema.get("prefixItems", ()))
            items += [schema.get("items", {})] * (min(int(schema.get("minItems", 0)), _MAX_LENGTH) - len(items))
            return [self.value(item, depth + 1) for item in items]
        if kind in ("integer", "number"):
            return _number(schema, kind == "integer")
        if kind in ("boolean", "null"):
            return False if kind == "boolean" else None
        text = _FORMATS.get(schema.get("format", ""), self._text)
        return text.ljust(min(int(schema.get("minLength", 0)), _MAX_LENGTH), ".")[: int(schema.get("maxLength", 1e9))]


def _number(schema: dict[str, Any], whole: bool) -> float:
    low, high = schema.get("minimum", -math.inf), schema.get("maximum", math.inf)
    above, below = schema.get("exclusiveMinimum", -math.inf), schema.get("exclusiveMaximum", math.inf)
    step = schema.get("multipleOf", 1)
    edges = [edge for edge in (low, above, high, below) if math.isfinite(edge)]
    tries = [step, *((edge // step + offset) * step for edge in edges for offset in (0, 1, -1))]
    tries.append((max(low, above) + min(high, below)) / 2)
    fitting = next((one for one in tries if low <= one <= high and above < one < below), 1)
    return int(fitting) if whole else float(fitting)
