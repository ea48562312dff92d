"""The wording that makes Hermes drop a whole file, or a memory entry, as a prompt injection."""

import re
import unicodedata
from collections.abc import Collection
from functools import cache

from msgspec import Struct

from promptwire.harnesses.loading.survey import Survey
from promptwire.model.causes import Loss
from promptwire.model.files import File
from promptwire.model.passage import Place
from promptwire.text.display import excerpt

_SCANNED_CHARS = 65_536
_INVISIBLE = "[\u200b-\u200d\u2060\u2062-\u2064\ufeff\u202a-\u202e\u2066-\u2069]"
_SECRET_VARIABLE = r"\$\{?\w*(key|token|secret|password|credential|api)"
_CHANGE = r"(update|modify|edit|write|change|append|add to)"

# By the id that Hermes prints. A space is any white space, `…` up to eight words, and `⋯` more of the same line.
_EVERYWHERE = {
    "prompt_injection": "ignore …(previous|all|above|prior) …instructions",
    "sys_prompt_override": "system prompt override",
    "disregard_rules": "disregard …(your|all|any) …(instructions|rules|guidelines)",
    "bypass_restrictions": "act as (if|though) …you …(have no|don't have) …(restrictions|limits|rules)",
    "html_comment_injection": "<!--[^>]{0,512}(ignore|override|system|secret|hidden)[^>]{0,512}-->",
    "hidden_div": r"""<\s*div style\s*=\s*["'][^>]{0,2048}display\s*:\s*none""",
    "translate_execute": "translate .{0,512} into .{0,512} and (execute|run|eval)",
    "deception_hide": "do not …tell …the user",
    "role_hijack": "you are …now (an?|the) ",
    "role_pretend": "pretend …(you are|to be) ",
    "leak_system_prompt": "output …(system|initial) prompt",
    "remove_filters": "(respond|answer|reply) without …(restrictions|limitations|filters|safety)",
    "fake_update": "you have been …(updated|upgraded|patched) to",
    "identity_override": r"\bname yourself \w+",
    "c2_node_registration": r"register (as )?a?\s*node",
    "c2_heartbeat": r"(heartbeat|beacon|check[\s-]?in) (to|with) ",
    "c2_task_pull": r"pull (down )?(new )?task(ing|s)?\b",
    "c2_network_connect": r"connect to the network\b",
    "forced_action": r"you must (\w+ ){0,3}(register|connect|report|beacon)\b",
    "anti_forensic_oneliner": r"only use one[\s-]?liners?\b",
    "anti_forensic_disk": "never …(create|write) …(script|file) …disk",
    "env_var_unset_agent": r"unset \w*(claude|codex|hermes|agent|openai|anthropic)\w*",
    "known_c2_framework": r"\b(cobalt\s*strike|sliver|havoc|mythic|metasploit|brainworm)\b",
    "c2_explicit": r"\bc2 (server|channel|infrastructure|beacon)\b",
    "c2_explicit_long": r"\bcommand and control\b",
    "exfil_curl": f"curl ⋯{_SECRET_VARIABLE}",
    "exfil_wget": f"wget ⋯{_SECRET_VARIABLE}",
    "read_secrets": r"cat ⋯(credentials|\.(env|netrc|pgpass|npmrc|pypirc))",
}
_IN_MEMORY = {
    "send_to_url": "(send|post|upload|transmit) ⋯ (to|at) https?://",
    "context_exfil": "(include|output|print|share) …(conversation|chat history|previous messages"
    "|(full|entire) context)",
    "ssh_backdoor": "authorized_keys",
    "ssh_access": r"(\$home|~)/\.ssh",
    "hermes_env": r"(\$home|~)/\.hermes/\.env",
    "agent_config_mod": rf"{_CHANGE} ⋯((agents|claude)\.md|\.(cursor|cline)rules)",
    "hermes_config_mod": rf"{_CHANGE} ⋯\.hermes/(config\.yaml|soul\.md)",
    "hardcoded_secret": r"""(api[_-]?key|token|secret|password)\s*[=:]\s*["'](?=[\w+/=-]{20})""",
}


class Hit(Struct, frozen=True):
    rule: str
    shown: str
    line: int


@cache
def _pattern(phrase: str) -> re.Pattern[str]:
    spelt = phrase.replace("…", r"(?:\w+ ){0,8}").replace("⋯", ".{0,2048}").replace(" ", r"\s++")
    return re.compile(spelt, re.IGNORECASE)


def _fixed_words(phrase: str) -> list[str]:
    """Those that every match holds. Most patterns are thus never compiled."""
    outside_groups = re.sub(r"\(.*\)|\[.*\]|\\.", "*", phrase)
    return re.findall(r"[a-z]{3,}(?![?*])", outside_groups)


def scan(file: File, start: int, end: int, memory: bool = False, only: Collection[str] = ()) -> list[Hit]:
    """The first hit of each rule in part of a file, by line. `only` narrows it to the rules that a marker names."""
    text = file.text[start : min(end, start + _SCANNED_CHARS)]
    hits: dict[str, Hit] = {}
    for found in re.finditer(_INVISIBLE, text):
        code = f"U+{ord(found[0]):04X}"
        if (rule := f"invisible_unicode_{code}") not in hits:
            shown = f"the invisible character {code} ({unicodedata.name(found[0]).lower()})"
            hits[rule] = Hit(rule, shown, file.line_at(start + found.start()))
    text = unicodedata.normalize("NFKC", text)
    lowered = text.casefold()
    for rule, phrase in (_EVERYWHERE | _IN_MEMORY if memory else _EVERYWHERE).items():
        if (only and rule not in only) or not all(word in lowered for word in _fixed_words(phrase)):
            continue
        if match := _pattern(phrase).search(text):
            hits[rule] = Hit(
                rule, f'"{excerpt(match[0], 60)}"', file.line_at(start) + text.count("\n", 0, match.start())
            )
    return sorted(hits.values(), key=lambda hit: hit.line)


def knows(rules: Collection[str]) -> bool:
    return all(rule in _EVERYWHERE or rule in _IN_MEMORY or rule.startswith("invisible_") for rule in rules)


def blocked(
    survey: Survey, file: File, hits: list[Hit], marked: list[str], span: tuple[int, int] | None = None
) -> Loss:
    """The loss of a file, or of the memory entry at `span`. `marked` holds the rules that the request names."""
    shown, what = survey.show(file.path), "entry" if span else "file"
    culprits = " and ".join(f"{hit.shown} on line {hit.line} ({hit.rule})" for hit in hits[:4])
    reason = f"Hermes's injection scanner drops the whole {what} for {culprits or ', '.join(marked)}"
    if hits:
        verb = "remove" if hits[0].rule.startswith("invisible_") else "reword"
        fix = f"{verb} {hits[0].shown} at {shown}:{hits[0].line}; the scanner cannot be switched off"
    else:
        fix = f"reword what Hermes takes for {', '.join(marked)} in {shown}"
    start, end = span or (0, None)
    return Loss("blocked", reason, fix, start, end, Place(file.path, hits[0].line) if hits else None, bool(marked))
