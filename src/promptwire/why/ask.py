"""Was this text sent? If so, where did it come from; if not, where was it lost?"""

from collections.abc import Sequence

from promptwire.model.causes import STAGE_OF
from promptwire.model.passage import Place
from promptwire.model.receipt import Checkpoint
from promptwire.model.verdict import Step, Verdict
from promptwire.trace.scene import Scene
from promptwire.why.checkpoints import inspect
from promptwire.why.files import judge_file
from promptwire.why.missing_text import MissingText
from promptwire.why.not_sent import explain_not_sent
from promptwire.why.other_requests import OtherRequests
from promptwire.why.question import Question, WholeFile
from promptwire.why.sent import explain_sent
from promptwire.why.sent_text import SentText, find_hits
from promptwire.why.subject import of_line, of_text


def why(scene: Scene, asked: Question) -> Verdict:
    if isinstance(asked, WholeFile):
        return judge_file(scene, asked.path, within=asked.lines)
    subject = of_line(scene, asked) if isinstance(asked, Place) else of_text(scene, asked)
    others = OtherRequests(scene.history, scene.record)
    if hits := find_hits(subject):
        return explain_sent(SentText(subject, others, hits))
    return explain_not_sent(MissingText(subject, others))


def why_without_request(checkpoints: Sequence[Checkpoint], text: str) -> Verdict:
    """For a run whose program passed its checkpoints and never called a model."""
    silence = "No request was made: the program never called a model, as happens with a test interpreter or a mock."
    broken = inspect(checkpoints, text)
    if broken is None:
        reason = f'it was still there at the last checkpoint, "{checkpoints[-1].name}"'
        steps = (Step("assemble", reason, "ok"), Step("sent", "no request was made", "lost"))
        fix = "run the program with its real model client; `promptwire run --offline` answers it without a key"
        return Verdict(None, "lost", cause="unknown", evidence=(silence,), fix=fix, steps=steps)
    stage = STAGE_OF[broken.cause]
    step = Step(stage or "sent", ", and ".join(broken.evidence), "lost", broken.place)
    evidence = (*broken.evidence, silence)
    return Verdict(
        None, "lost", None, stage, broken.cause, "observed", broken.checkpoint, evidence, broken.fix, (), (step,)
    )
