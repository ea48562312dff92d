"""What the last deploy left behind. It holds digests and paths, never a file's text."""

import os
from hashlib import blake2b

import msgspec
from msgspec import Struct

from promptwire.model.errors import PromptwireError
from promptwire.model.state_home import state_home
from promptwire.model.workspace import Workspace
from promptwire.plan.config import Config

VERSION = 1


class Deployed(Struct, frozen=True, omit_defaults=True):
    sources: tuple[str, ...]
    digest: str = ""
    pending: str = ""  # noted before a write, so that a file written by a deploy that then died is known as ours
    adopted: bool = False  # it already held the right text, so promptwire has not written it and may not delete it
    executable: bool = False  # whether the source was
    folder: str = ""  # where links led its folder then. Behind another link is a file that no deploy wrote.
    variables: dict[str, str] = {}  # those that chose its path. With other values, it belongs to another agent.


class DeployState(Struct, frozen=True):
    version: int = VERSION
    profile: str | None = None  # chosen with `deploy --profile`
    replaces: str | None = None  # the config's profile at that time
    targets: dict[str, Deployed] = {}


class _Versioned(Struct):
    version: int


def digest(data: bytes) -> str:
    # Short enough that a snapshot does not mask it as a secret.
    return blake2b(data, digest_size=10).hexdigest()


def state_folder(workspace: Workspace, config: Config) -> str:
    """One for each config, outside the project, and apart from recorded requests so that those can be deleted."""
    file = workspace.file(config.path)
    folder = os.path.dirname(file.link) if file and file.link else config.folder
    name = f"{os.path.basename(folder)[:40]}-{digest(os.fsencode(folder))[:12]}"
    return os.path.join(state_home(workspace.setting, workspace.variable), "deploys", name)


def state_path(workspace: Workspace, config: Config) -> str:
    return os.path.join(state_folder(workspace, config), "state.json")


def load_state(workspace: Workspace, config: Config) -> DeployState:
    path = state_path(workspace, config)
    file = workspace.file(path)
    if file is None:
        return DeployState()
    if file.problem:
        raise PromptwireError(f"{path} cannot be read: {file.problem}", "check its permissions")
    try:
        if msgspec.json.decode(file.data, type=_Versioned).version > VERSION:
            raise PromptwireError(f"{path} was written by a newer promptwire", "upgrade promptwire")
        return msgspec.json.decode(file.data, type=DeployState)
    except (ValueError, RecursionError) as error:
        fix = "delete it; targets that differ from their sources will then count as unmanaged"
        raise PromptwireError(f"the deploy state {path} is damaged ({error})", fix) from None
