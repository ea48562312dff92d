"""Where a project's store is."""

import os
import re
from collections.abc import Mapping

from promptwire.model.outline import text_key
from promptwire.model.state_home import state_home
from promptwire.model.workspace import Setting

STORE_VARIABLE = "PROMPTWIRE_STORE"


def store_folder(setting: Setting, environment: Mapping[str, str]) -> str:
    """The folder that `PROMPTWIRE_STORE` names, else one for this project in the user's state folder."""
    if named := environment.get(STORE_VARIABLE):
        tilde = named == "~" or named.startswith(("~/", "~" + os.sep))
        return os.path.normpath(setting.home + named[1:] if tilde else os.path.join(setting.cwd, named))
    root = os.path.normcase(os.path.realpath(setting.root))
    label = re.sub(r"[^\w.-]", "_", os.path.basename(root))[:40]
    return os.path.join(state_home(setting, environment.get), f"{label}-{text_key(root):016x}")
