"""Precision and recall of `misplaced` on labelled sentences.

    python benchmarks/lint_placement.py LABELS.jsonl CORPUS [--tuned-on REPOSITORY ...]

Each row of LABELS has `file` (below CORPUS, whose top folders are repositories), `line`, `text` and `label` (`always`
or `conditional`). Each repository is linted as it stands, and a row counts as flagged when a finding covers its line.
A row with no file is linted as the one sentence of a skill.
"""

import argparse
import json
import tempfile
from pathlib import Path

from promptwire.lint.report import lint
from promptwire.sources.disk import Disk


def flagged_lines(folder, home):
    findings = lint(Disk(str(folder), {"HOME": str(home)}), rules=["misplaced"]).findings
    return {(finding.path, line) for finding in findings for line in range(finding.line, finding.end_line + 1)}


def is_flagged_alone(text, scratch):
    skill = scratch / "project" / "skills" / "task" / "SKILL.md"
    skill.parent.mkdir(parents=True, exist_ok=True)
    skill.write_text(f"---\nname: task\ndescription: Does one task.\n---\n\n{text}\n", "utf-8")
    return bool(flagged_lines(scratch / "project", scratch))


def ratio(part, whole):
    return f"{part}/{whole}" + (f" = {part / whole:.2f}" if whole else "")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labels", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--tuned-on", nargs="*", default=[], metavar="REPOSITORY")
    parser.add_argument("--show", action="store_true", help="print the rows that are judged wrongly")
    arguments = parser.parse_args()
    corpus, parts, found = arguments.corpus.resolve(), {}, {}
    with tempfile.TemporaryDirectory() as scratch:
        for row in map(json.loads, arguments.labels.read_text("utf-8").splitlines()):
            if row["file"]:
                repository = row["file"].split("/")[0]
                if repository not in found:
                    found[repository] = flagged_lines(corpus / repository, scratch)
                part = "tuned on" if repository in arguments.tuned_on else "held out"
                flagged = (str(corpus / row["file"]), row["line"]) in found[repository]
            else:
                part, flagged = "written", is_flagged_alone(row["text"], Path(scratch).resolve())
            parts.setdefault(part, []).append((flagged, row["label"] == "always"))
            if arguments.show and flagged != (row["label"] == "always"):
                print(f"{part}, {'flagged' if flagged else 'missed'}: {row['text']}")
    for part, rows in parts.items():
        right = rows.count((True, True))
        precision, recall = (ratio(right, sum(row[column] for row in rows)) for column in (0, 1))
        print(f"{part}: {len(rows)} rows, precision {precision}, recall {recall}")


if __name__ == "__main__":
    main()
