import os
from unittest import mock

import pytest

from promptwire.cli.main import main


@pytest.fixture
def promptwire(project, monkeypatch, capsys):
    """Runs a command in this process, and gives its exit status and output."""

    def run(*words):
        monkeypatch.chdir(project.cwd)
        with mock.patch.dict(os.environ, project.env, clear=True):
            status = main([str(word) for word in words])
        return status, "".join(capsys.readouterr())

    return run
