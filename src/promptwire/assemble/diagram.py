"""A prompt's assembly, drawn as text or as a Mermaid flowchart."""

import os
from collections import Counter
from collections.abc import Sequence

from promptwire.assemble.layers import Part
from promptwire.assemble.receipt import Section
from promptwire.model.errors import PromptwireError
from promptwire.text.display import excerpt, plural, safe, short_path


def draw(sections: Sequence[Section], format: str) -> str:
    if format not in ("text", "mermaid"):
        raise PromptwireError(f"no diagram format {format!r}", 'use "text" or "mermaid"')
    rows = [(section, part) for section, parts in sections for part in parts]
    return _mermaid(rows) if format == "mermaid" else _text(rows)


def _source(part: Part) -> str:
    path = short_path(part.path or part.site.path, os.getcwd(), os.path.expanduser("~"))
    return safe(path if part.path else f"{path}:{part.site.lines_of(part.written or '')[0]}")


def _content(part: Part) -> str:
    return safe(f"of {part.owner}" if part.owner else excerpt(part.passage.text, 40))


def _left_out(part: Part) -> list[str]:
    counts = Counter(cut.cause for cut in (*part.cuts, *part.on_demand))
    sizes: Counter[str] = Counter()
    for cut in (*part.cuts, *part.on_demand):
        sizes[cut.cause] += len(cut.text)
    return [
        f"{cause}: {plural(sizes[cause], 'character')} in {plural(count, 'piece')}" for cause, count in counts.items()
    ]


def _text(rows: list[tuple[str, Part]]) -> str:
    width = max((len(_source(part)) for _, part in rows), default=0)
    lines = []
    for section, part in rows:
        size = len(part.passage.text)
        lines.append(f"{section:<9}{part.kind:<7}{_source(part):<{width}} {size:>7,}  {_content(part)}".rstrip())
        lines += [f"{'':<16}left out, {note}" for note in _left_out(part)]
    return "\n".join(lines)


def _label(*lines: str) -> str:
    """Users' text as entity codes, so that it cannot end the label or be read as markup."""
    escaped = (
        "".join(letter if letter.isalnum() or letter in " .,:/-_" else f"#{ord(letter)};" for letter in line)
        for line in lines
    )
    return '"' + "<br/>".join(escaped) + '"'


def _mermaid(rows: list[tuple[str, Part]]) -> str:
    lines = ["flowchart LR", '  system(["system text"])']
    for index, (section, part) in enumerate(rows, 1):
        lines.append(f"  layer{index}[{_label(f'{index}. {section} {part.kind}', _source(part), _content(part))}]")
        lines.append(f"  layer{index} -->|{_label(plural(len(part.passage.text), 'character'))}| system")
        if notes := _left_out(part):
            lines.append(f"  layer{index} -.-> lost{index}[{_label('left out', *notes)}]")
    return "\n".join(lines)
