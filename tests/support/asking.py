"""`why` and `blame` on a project's store, without starting a process."""

from promptwire.model.passage import Place
from promptwire.sources.disk import Disk
from promptwire.store.store import Store
from promptwire.trace.blame import spans_of
from promptwire.trace.scene import Scene
from promptwire.why.ask import why
from promptwire.why.question import WholeFile


def ask(project, text=None, *, file=None, line=None, request=None):
    subject = text or (Place(str(project.path(file)), line) if line else WholeFile(str(project.path(file))))
    with Store.open(project.store) as store:
        return why(Scene(store, request, today=Disk(str(project.cwd), project.env)), subject)


def place(project, name, line):
    return Place(str(project.path(name)), line)


def codes(verdict):
    assert verdict.verdict == "sent"
    return [warning.code for warning in verdict.warnings]


def spans(project, request=None):
    """Each span with its text."""
    with Store.open(project.store) as store:
        scene = Scene(store, request)
        return [(span, scene.request.blocks[span.block].text[span.start : span.end]) for span in spans_of(scene)]


def lines_sent(project, name, request=None):
    own = [span for span, _ in spans(project, request) if span.path == str(project.path(name))]
    return sorted({line for span in own for line in range(span.line, span.end_line + 1)})
