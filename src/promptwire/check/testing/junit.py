"""Test outcomes as JUnit XML."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from promptwire.check.testing.runner import Outcome
from promptwire.text.display import safe


def _legal(text: str) -> str:
    """XML has no way to write some characters at all."""
    return safe(text).replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")


def junit_xml(results: Sequence[tuple[Outcome, str]], config: str) -> bytes:
    """Each outcome comes with the text that explains its failures."""
    totals = {
        "name": "promptwire",
        "tests": str(len(results)),
        "failures": str(sum(not outcome.passed for outcome, _ in results)),
        "errors": "0",
        "time": f"{sum(outcome.seconds for outcome, _ in results):.3f}",
    }
    root = Element("testsuites", totals)
    suite = SubElement(root, "testsuite", totals)
    for outcome, explanation in results:
        place = {"file": _legal(config), "line": str(outcome.line), "time": f"{outcome.seconds:.3f}"}
        case = SubElement(suite, "testcase", place, classname="promptwire", name=_legal(outcome.name))
        if outcome.failures:
            first = outcome.failures[0]
            SubElement(case, "failure", type=first.check, message=_legal(first.message)).text = _legal(explanation)
    indent(root)
    document: bytes = tostring(root, "utf-8", xml_declaration=True)
    return document + b"\n"
