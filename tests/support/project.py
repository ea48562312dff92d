"""A scratch home and project, and promptwire run inside them as a user would."""

import json
import os
import subprocess
import sys
from pathlib import Path


class Project:
    def __init__(self, folder):
        self.home = Path(folder).resolve() / "home"
        self.root = self.home / "project"
        self.root.mkdir(parents=True)
        self.cwd = self.root
        self.store = self.home.parent / "store"
        self.env = {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "PROMPTWIRE_STORE": str(self.store),
            **{f"GIT_{who}_NAME": "test" for who in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{who}_EMAIL": "test@example.com" for who in ("AUTHOR", "COMMITTER")},
        }

    def path(self, name):
        """`~/x` is in the home folder; anything else is in the project."""
        return self.home / name[2:] if name.startswith("~/") else self.root / name

    def write(self, name, content):
        path = self.path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def call(self, *command, **options):
        options = {"capture_output": True, "encoding": "utf-8", "timeout": 120, **options}
        return subprocess.run([str(word) for word in command], cwd=self.cwd, env=self.env, **options)

    def promptwire(self, *words, **options):
        done = self.call("promptwire", *words, **options)
        assert "Traceback (most recent call last)" not in (done.stderr or ""), done.stderr
        return done

    def track(self):
        """Makes git track the project's files, so that the store keeps their text though no request holds it."""
        for words in (["init", "-q"], ["add", "-A"]):
            self.call("git", *words, check=True)

    def ask(self, *words):
        done = self.promptwire(*words, "--json")
        assert done.returncode in (0, 1), done.stderr
        return json.loads(done.stdout)
