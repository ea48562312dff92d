"""What a value looks like by itself: random, a placeholder, a plain word."""

from promptwire.text.secrets.escapes import compiled

SHORTEST_RANDOM = 16  # below this, versions and short commit ids look random too
SHORTEST_DISTINCTIVE = 7  # `hunter2`; `base64` and `sha256` are shorter
_SHORTEST_PHRASE = 16  # of letters alone: longer than nearly every word of prose
_CHARACTERS_A_SWITCH = 6  # random text changes between digits and cases at every second or third character

# The end of a line, which in a body may be the end of a JSON string.
LINE_END = r"""[ \t]{0,40}(?:[\r\n]|\Z|"[,}\]\n]|"\Z)"""

_SWITCH = r"(?<=\d)[A-Za-z]|(?<=[A-Za-z])\d|(?<=[a-z])[A-Z](?![a-z]{2})|(?<=[A-Z]{2})[a-z]"
_HEX = r"(?i)(?=.*\d)(?=.*[a-f])(?:[0-9a-f]+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"
_LOCATION = r"/(?:[a-z._-]{2,}\d*|[A-Z][a-z]{2,})(?:/|$)(?!\S*[+=])|[.~]{1,2}/|[A-Za-z]:\\|[a-z][\w+]{0,20}://|arn:"
# A variable, a template's slot or a stand-in says where a secret goes, and is none.
_REFERENCE = r"""(?x) [A-Z]+(?:_[A-Z0-9]+)+ | [A-Za-z_]+(?:[?!]?\.[A-Za-z_]+)+\d? | \$(?:[A-Za-z_]+|[A-Z_][A-Z\d_]*|\d)
    | (?:\$[{(]|\{\{|\{%|<%|%\(|env:|\$env:).*
    | \{[\w.]*(?:![rs])?\}? | (?:[a-z]+=)?<[^\d]* | <.*> | \[[^\d]* | %\w+%? | ![A-Za-z]+
    | [\W_xX]* | .*(?:\.\.\.|…|\*\*\*).* | [A-Za-z_-]{0,12}[xX]{4,}"""
_STAND_IN = r"(?i)(?<![a-z])(?:your|example|placeholder|dummy|redacted|removed|here|todo|enter|replace|insert)(?![a-z])"
_COMMON = """(?xi) true|false|none|null|nil|undefined|yes|str|string|text|bytes|int|bool|boolean|any|object|password
    |passwd|passphrase|pass|secret|token|key|value|input|empty|blank|unset|set|wrong|right|weak|strong|long|short|safe
    |unsafe|secure|insecure|private|public|hidden|unknown|known|bad|good|fine|okay|fake|new|old|same|default|sent|kept
    |lost|shown|given|written|taken|stolen|broken|forgotten|chosen|found|read|reset|stale|ready|there|below|above|gone
    |elsewhere|out|off|auto|prompt|plain|plaintext|random|unique|simple|easy|hard|correct|incorrect|valid|invalid|one
    |enough|yours|mine|theirs|ours|never|always|only|not|what|that|this|write|basic|bearer|static|dynamic"""
_PREDICATE = r"(?i)[a-z-]*(?:ed|ing|[ai]ble|ive|al|ly|[ae]nt|[ao]ry|ous|ful|less|ic)"


def looks_random(value: str) -> bool:
    """Whether a value was generated. Names of models, paths and identifiers in camel case are made of words."""
    if len(value) < SHORTEST_RANDOM or is_location(value):
        return False
    sample = value[:200]
    if compiled(_HEX).fullmatch(sample):
        return True
    return len(compiled(_SWITCH).findall(sample)) >= max(
        3 if sample.isalnum() else 4, len(sample) / _CHARACTERS_A_SWITCH
    )


def is_location(value: str) -> bool:
    return compiled(_LOCATION).match(value) is not None


def is_stand_in(value: str) -> bool:
    """Whether a value stands for a secret that is elsewhere, or still to be filled in."""
    if is_location(value) or compiled(_REFERENCE).fullmatch(value) or compiled(_COMMON).fullmatch(value):
        return True
    return compiled(_STAND_IN).search(value) is not None and not looks_random(value)


def is_predicate(value: str) -> bool:
    """Whether a word says something about a password: `required`, `case-sensitive`."""
    return compiled(_PREDICATE).fullmatch(value) is not None


def is_mixed(value: str) -> bool:
    """Whether a value has a letter, and also a digit or a sign that words and identifiers lack."""
    return any(map(str.isalpha, value)) and compiled(r"[\d@#$%^&*+=~]|[!?].").search(value) is not None


def is_distinctive(value: str) -> bool:
    """Whether a value can be hidden wherever it occurs. A dummy such as `not-needed` would take prose with it."""
    shortest = SHORTEST_DISTINCTIVE if is_mixed(value) else _SHORTEST_PHRASE
    return len(value) >= shortest and "xxxx" not in value and "\n" not in value
