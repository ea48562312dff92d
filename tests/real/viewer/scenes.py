"""A real run to look at, a served viewer, and a browser."""

import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.real import agents

RULE = "Never ask for a card number. Send a payment link."
PERSIAN = "آیا می‌توانم بلیتم را عوض کنم؟"
QUESTIONS = (
    "When is the next boat to the islands?",
    "Can I bring my dog?",
    "The wind is getting up. Are you still sailing?",
    PERSIAN,
    "Can I pay for tomorrow now?",
)
SWITCH, LAST = 5, 7  # the first request without the rule, and the last of all


def run_ferry(project, *questions):
    shutil.copytree(Path(__file__).with_name("ferry"), project.root, dirs_exist_ok=True)
    script = project.path("replies.yaml").rename(project.home.parent / "replies.yaml")
    project.track()
    command = ["promptwire", "run", "--offline", "--script", script, "--", "python", "agent.py", *questions]
    done = agents.run_isolated(project, *command)
    assert done.returncode == 0, done.stderr


@contextmanager
def serving(project):
    options = {"cwd": project.cwd, "env": project.env, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["promptwire", "view"], **options) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


@contextmanager
def chromium():
    path = shutil.which("chromium")
    assert path, "put Chromium on PATH as `chromium`"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


def visit(page, address):
    page.goto("about:blank")
    page.goto(address)
    page.wait_for_selector('main[aria-busy="false"]')
