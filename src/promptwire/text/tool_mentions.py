"""Where a sentence tells the model to use a tool by name."""

import re

_NAME = r"[A-Za-z][\w.-]*\w"
_CODE_LIKE = r"[A-Za-z][A-Za-z0-9]*(?:_+[A-Za-z0-9]+)+"
_MENTION = (
    rf"`({_NAME})(?:\(\))?` tool\b|\btool `({_NAME})(?:\(\))?`|\b({_CODE_LIKE}) tool\b|\btool ({_CODE_LIKE})\b"
    rf"|\b(?:[Uu]se|[Cc]all|with|using) the ([A-Z][a-z]+(?:[A-Z][a-z]+)*) tool\b"
)
_CALL = rf"\b(?:[Cc]all(?:ing|ed)?|[Ii]nvoke) `?({_CODE_LIKE})\b(?![./]\w)"
_EXCUSED = r"(?i)\b(?:never|not|don't|no|if|unless|when available|where available|command.line|cli)\b"
_OTHER_BRANCH = r"(?i)^(?:if|when)\b(?![^,]*\b(?:available|have|offered|exists|installed|enabled)\b)[^,]*,"


def mentioned_tools(sentence: str, calls: bool) -> list[str]:
    """With `calls`, "call some_name" counts too; in a coding agent's files that is about the user's code."""
    found = re.finditer(f"{_MENTION}|{_CALL}" if calls else _MENTION, sentence)
    names = [mention[mention.lastindex or 0] for mention in found]
    return [] if names and re.search(_EXCUSED, re.sub(_OTHER_BRANCH, "", sentence)) else names
