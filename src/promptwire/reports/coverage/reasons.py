"""The leading cause for each line that was not always sent.

Asking `why` of every request would take hours. Requests that lack the same lines of a file are taken to lack them
for the reasons that the first and the last of them do.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set

from promptwire.model.causes import STAGE_OF, Cause
from promptwire.model.errors import PromptwireError
from promptwire.model.history import Record, weight_of
from promptwire.reports.coverage.scan import Progress, Scan
from promptwire.reports.coverage.tally import alike
from promptwire.why.files import judge_file
from promptwire.why.other_requests import OtherRequests

_MOST_CLASSES = 300
_ALWAYS_ASKED = 3  # kinds of absence for each file; past these, only those that lack a line not yet explained
_MOST_ASKED = 8
_MOST_KEPT = 50_000
_CUTS = ("truncated", "starved", "stripped")

Absences = dict[tuple[int, frozenset[int]], list[Record]]  # by the file's version and the lines lacking: the requests


def _absences(scan: Scan, records: Sequence[Record], wanted: Mapping[int, Set[int]]) -> dict[int, Absences]:
    ledger = scan.ledger
    found: dict[int, Absences] = defaultdict(dict)
    present: dict[int, frozenset[int]] = {0: frozenset()}
    classes = sorted(alike(ledger, records).items(), key=lambda pair: -weight_of(pair[1]))
    for (stock, pattern), members in classes[:_MOST_CLASSES]:
        held = ledger.held(pattern)
        for file in () if ledger.patterns[pattern].incomplete else wanted:
            if (version := ledger.stocks[stock][file]) not in present:
                present[version] = frozenset(wanted[file] & set(ledger.versions[version].keys))
            if lacking := present[version] - held:
                found[file].setdefault((version, lacking), []).extend(members)
    return found


def _samples(absences: Absences) -> Iterator[tuple[int, int, frozenset[int], float]]:
    explained: set[int] = set()
    asked = 0
    for (version, lacking), members in sorted(absences.items(), key=lambda pair: -weight_of(pair[1])):
        if asked < _ALWAYS_ASKED or (asked < _MOST_ASKED and not lacking <= explained):
            asked += 1
            explained |= lacking
            ends = {pick(record.id for record in members) for pick in (min, max)}
            yield from ((request_id, version, lacking, weight_of(members) / len(ends)) for request_id in ends)


def leading_causes(
    scan: Scan, records: Sequence[Record], wanted: Mapping[int, Set[int]], ever_sent: Set[int], progress: Progress
) -> dict[int, Cause]:
    ledger = scan.ledger
    absences = _absences(scan, records, wanted)
    samples = [(file, *sample) for file in absences for sample in _samples(absences[file])]
    samples.sort(key=lambda sample: sample[1])
    if len(ledger.reasons) > _MOST_KEPT:
        ledger.reasons.clear()
    votes: dict[int, Counter[Cause]] = defaultdict(Counter)
    others: dict[int, OtherRequests] = {}
    for done, (file, request_id, version, lacking, weight) in enumerate(samples, 1):
        if (name := f"{file} {request_id}") not in ledger.reasons:
            scene = scan.scene(request_id)
            others = {request_id: others.get(request_id) or OtherRequests(scan.history, scene.record)}
            try:
                lines = judge_file(scene, ledger.path(file), others[request_id]).lines
            except PromptwireError:  # it holds no prompt text of its own
                lines = ()
            ledger.reasons[name] = [(each.line, each.end_line, each.cause) for each in lines if each.cause]
            scan.changed = True
            progress(done, len(samples))
        keys = ledger.versions[version].keys
        for line, end_line, cause in ledger.reasons[name]:
            for key in lacking.intersection(keys[line - 1 : end_line]):
                votes[key][cause] += round(2 * weight)
    return {key: _leading(counts, key in ever_sent) for key, counts in votes.items()}


def _leading(votes: Counter[Cause], was_sent: bool) -> Cause:
    """A skill's line that was cut each time the skill fired is lost to the cut, however seldom that was."""

    def rank(cause: Cause) -> tuple[bool, bool, int, int]:
        return cause != "unknown", not was_sent and cause in _CUTS, votes[cause], -list(STAGE_OF).index(cause)

    return max(votes, key=rank)
