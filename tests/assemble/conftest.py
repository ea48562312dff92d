import msgspec
import pytest

from promptwire.model.receipt import SPOOL_VARIABLE, Note


@pytest.fixture(autouse=True)
def in_project(project, monkeypatch):
    monkeypatch.chdir(project.root)
    monkeypatch.delenv(SPOOL_VARIABLE, raising=False)


@pytest.fixture
def notes(tmp_path, monkeypatch):
    """Opens a spool, and gives the function that reads it."""
    folder = tmp_path / "spool"
    folder.mkdir()
    monkeypatch.setenv(SPOOL_VARIABLE, str(folder))
    return lambda: [
        msgspec.json.decode(line, type=Note) for path in folder.iterdir() for line in path.read_bytes().splitlines()
    ]
