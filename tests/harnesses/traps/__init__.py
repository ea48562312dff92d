"""Projects full of traps, with what becomes of each sentence in the first request.

Each is checked twice: against what a survey predicts from the files alone, and in tests/real against the real agent.
"""

import random
from importlib import import_module

from promptwire.model.causes import STAGE_OF

HARNESSES = ("hermes", "openclaw", "claude-code", "codex", "gemini", "opencode", "copilot", "vscode")

_VERBS = "Stow Rinse Label Count Grease Lash Dry Weigh Paint Fold Oil Sort Mend Scrub Seal Tag"
_KINDS = "amber brass canvas dusty elm faded green heavy iron jade khaki linen maple nylon oak plaid"
_THINGS = "anchors buckets cleats drums easels flags gaffs hoses irons jugs kettles lamps masts nets oars pumps"
_TIMES = "Mondays|dawn|low water|each refit|noon|winter|dusk|long passages|regattas|storms|supper|Easter|fog|audits"


class Traps:
    """Writes a project. Calling it gives a new sentence, and notes its fate: `sent`, or a cause."""

    def __init__(self, project):
        self.project, self.write = project, project.write
        self.fates = {}
        self.unforeseeable = set()
        self.options = []  # for the agent
        self.command = None  # in place of its usual one
        self._random = random.Random(7)

    def __call__(self, fate):
        pick = self._random.choice
        while True:
            things = [f"{pick(_KINDS.split())} {pick(_THINGS.split())}" for _ in range(2)]
            sentence = f"{pick(_VERBS.split())} {things[0]} and {things[1]} before {pick(_TIMES.split('|'))}."
            if sentence not in self.fates:
                break
        self.fates[sentence] = fate
        return sentence

    def only_on_the_wire(self):
        """The files alone do not tell the last sentence's fate."""
        self.unforeseeable.add(list(self.fates)[-1])

    def files(self, fates):
        for path, fate in fates.items():
            self.write(path, self(fate) + "\n")

    def skill_text(self, name, fate="sent", header="", before="", after=""):
        """`fate` is the description's."""
        return f"---\nname: {name}\ndescription: {before}{self(fate)}{after}\n{header}---\n\nSteps for {name}.\n"

    def skill(self, folder, fate="sent", header="", name=None, file="SKILL.md", **around):
        self.write(f"{folder}/{file}", self.skill_text(name or folder.rpartition("/")[2], fate, header, **around))

    def odd_skills(self, root, **fates):
        """One skill for each way in which people get a header wrong, with this harness's answer to it."""
        forms = {
            "bom": lambda text: "\ufeff" + text,
            "crlf": lambda text: text.replace("\n", "\r\n"),
            "utf16": lambda text: text.encode("utf-16"),
            "late": lambda text: "\n" + text,
            "colon": lambda text: text.replace("description: ", "description: Note: "),
            "broken": lambda text: text.replace("\n---\n\n", "\ntags: [a, b\n---\n\n"),
            "torn": lambda text: text.replace("\n---\n\n", "\njust some words\n---\n\n"),
            "twice": lambda text: text.replace("\n---\n\n", "\nlicense: a\nlicense: b\n---\n\n"),
            "unclosed": lambda text: text.replace("\n---\n\n", "\n\n"),
            "nameless": lambda text: text.replace("name: nameless\n", ""),
            "renamed": lambda text: text.replace("name: renamed", "name: other-name"),
            "folded": lambda text: text.replace("description: ", "description: >-\n  "),
            "manual": lambda text: text.replace("\n---\n\n", "\ndisable-model-invocation: true\n---\n\n"),
        }
        for name, form in forms.items():
            self.write(f"{root}/{name}/SKILL.md", form(self.skill_text(name, fates.pop(name, "sent"))))
        self.write(f"{root}/bare/SKILL.md", f"{self(fates.pop('bare'))}\n")
        self.write(f"{root}/mute/SKILL.md", f"---\nname: mute\n---\n{self(fates.pop('mute'))}\n")
        self.write(f"{root}/hash/SKILL.md", self.skill_text("hash", "malformed", before="See berth #3. "))
        self.skill(f"{root}/lower", "not-discovered", file="skill.md")
        self.skill(f"{root}/group/deep", fates.pop("deep", "sent"))
        self.skill(root, "not-discovered", name="loose", file="loose.md")
        self.write(f"{root}/plain/SKILL.md", self.skill_text("plain") + self("not-triggered") + "\n")
        self.files({f"{root}/plain/references/more.md": "not-triggered"})
        assert not fates

    def link(self, path, target):
        link = self.project.path(path)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(self.project.path(target))

    def git(self, start_in=""):
        self.project.call("git", "init", "-q")
        self.project.cwd = self.project.path(start_in)
        self.project.cwd.mkdir(parents=True, exist_ok=True)


def padding(characters, label="Berth"):
    """Lines of exactly this many characters in all."""
    lines = (
        f"{label} {number} is {number * 37 % 1000} metres from the gate.\n" for number in range(characters // 25 + 1)
    )
    return "".join(lines)[: characters - 1] + "\n"


def words(characters):
    return padding(characters).replace("\n", " ").rstrip().ljust(characters - 1, "x") + " "


def scenarios(harnesses=HARNESSES):
    """Each public function of each harness's module, with its harness's name."""
    for harness in harnesses:
        module = import_module(f"{__name__}.{harness.replace('-', '_')}")
        for name, build in vars(module).items():
            if not name.startswith("_") and getattr(build, "__module__", None) == module.__name__:
                yield harness, build


def predicted(workspace, entries, sentence):
    """A sentence's fate by a survey: the earliest cause that applies to it, else `sent`."""
    fates = []
    for entry in entries:
        start = workspace.file(entry.path).text.find(sentence)
        if start >= 0:
            causes = {loss.cause for loss in entry.losses if loss.touches(start, start + len(sentence))}
            if entry.loads == "on-trigger" and not (
                entry.description and entry.description[0] <= start < entry.description[1]
            ):
                causes.add("other-agent" if entry.kind == "agent" else "not-triggered")
            fates.append(next((cause for cause in STAGE_OF if cause in causes), "sent"))
    return "sent" if "sent" in fates else next(iter(fates), "no entry")
