"""Precision and recall of `misplaced` on labelled sentences.

    python benchmarks/lint_placement.py LABELS.jsonl CORPUS [--judge COMMAND]

Each row of LABELS has `file` (below CORPUS, whose top folders are repositories), `line`, `text` and `label` (`always`
or `conditional`). Each file is linted in its repository, and a row counts as flagged when a finding covers its line.
A row with no file is linted as the one sentence of a skill. Where the judge gives no answer, the default rule counts.
"""

import argparse
import json
import tempfile
from pathlib import Path

from promptwire.lint.report import lint
from promptwire.model.errors import PromptwireError
from promptwire.sources.disk import Disk


def flagged_lines(folder, file, home, judge):
    """With whether the judge failed to answer."""
    try:
        found = lint(Disk(str(folder), {"HOME": str(home)}), [str(file)], rules=["misplaced"], judge=judge).findings
    except PromptwireError:
        if not judge:
            raise
        return flagged_lines(folder, file, home, "")[0], True
    return {line for finding in found for line in range(finding.line, finding.end_line + 1)}, False


def as_skill(text, folder):
    """The text is on line 6."""
    skill = folder / "skills" / "task" / "SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text(f"---\nname: task\ndescription: Does one task.\n---\n\n{text}\n", "utf-8")
    return skill


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labels", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--judge", default="", metavar="COMMAND")
    parser.add_argument("--show", action="store_true", help="print the rows that are judged wrongly")
    arguments = parser.parse_args()
    corpus, parts, found = arguments.corpus.resolve(), {}, {}
    with tempfile.TemporaryDirectory() as scratch:
        for number, row in enumerate(map(json.loads, arguments.labels.read_text("utf-8").splitlines())):
            if row["file"]:
                part, folder, file, line = (
                    "public",
                    corpus / row["file"].split("/")[0],
                    corpus / row["file"],
                    row["line"],
                )
            else:
                folder = Path(scratch).resolve() / str(number)
                part, file, line = "written", as_skill(row["text"], folder), 6
            if file not in found:
                found[file] = flagged_lines(folder, file, scratch, arguments.judge)
            flagged = line in found[file][0]
            parts.setdefault(part, []).append((flagged, row["label"] == "always"))
            if arguments.show and flagged != (row["label"] == "always"):
                print(f"{part}, {'flagged' if flagged else 'missed'}: {row['text']}", flush=True)
    for part, rows in parts.items():
        right, (flagged, wanted) = rows.count((True, True)), map(sum, zip(*rows, strict=True))
        print(f"{part}: {len(rows)} rows, precision {right}/{flagged}, recall {right}/{wanted}")
    print(f"{len(found)} files; the judge gave no answer for {sum(failed for _, failed in found.values())}")


if __name__ == "__main__":
    main()
