"""Finds the CA files that the user's tools name in their own settings, which our variables would outrank.

A project's settings are not read: a repository must not choose whom the user's keys are sent to.
"""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping

from promptwire.proxy.origins import Origin

NPM_VARIABLE = "npm_config_cafile"

_PIP = (
    *("$PIP_CONFIG_FILE", "/etc/pip.conf", "/etc/xdg/pip/pip.conf", "~/.pip/pip.conf", "~/.config/pip/pip.conf"),
    *("$XDG_CONFIG_HOME/pip/pip.conf", "$VIRTUAL_ENV/pip.conf", "$CONDA_PREFIX/pip.conf"),
    *("~/Library/Application Support/pip/pip.conf", "/Library/Application Support/pip/pip.conf"),
    *("$APPDATA/pip/pip.ini", "$PROGRAMDATA/pip/pip.ini", "~/pip/pip.ini", "$VIRTUAL_ENV/pip.ini"),
)
_NPM = ("$npm_config_userconfig", "$NPM_CONFIG_USERCONFIG", "~/.npmrc", "/etc/npmrc", "/usr/local/etc/npmrc")
_CONDA = ("$CONDARC", "~/.condarc", "~/.conda/.condarc", "$CONDA_PREFIX/.condarc", "/etc/conda/.condarc")
# The key, the files that may hold it, and the variables that outrank it.
_SETTINGS = (
    ("cert", _PIP, ("PIP_CERT", "REQUESTS_CA_BUNDLE")),
    ("cafile", _NPM, (NPM_VARIABLE,)),
    ("ssl_verify", _CONDA, ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")),
    ("ca_bundle", ("$AWS_CONFIG_FILE", "~/.aws/config"), ("AWS_CA_BUNDLE",)),
)


def configured_roots(environment: Mapping[str, str]) -> dict[str, list[str]]:
    """For each variable, the CA files of the settings that it outranks."""
    found: dict[str, list[str]] = {}
    for key, files, variables in _SETTINGS:
        for value in _values(key, files, environment):
            for name in variables:
                found.setdefault(name, []).append(_expanded(value, environment))
    return found


def npm_registries(environment: Mapping[str, str]) -> Iterator[Origin]:
    for url in _values(r"(?:@[\w.-]+:)?registry", _NPM, environment):
        with contextlib.suppress(ValueError):
            yield Origin.of(url)


def _values(key: str, files: tuple[str, ...], environment: Mapping[str, str]) -> Iterator[str]:
    for path in (_expanded(file, environment) for file in files):
        with contextlib.suppress(OSError), open(path, encoding="utf-8-sig", errors="surrogateescape") as stream:
            for value in re.findall(rf"(?mi)^[ \t]*{key}[ \t]*[=:][ \t]*(.+)", stream.read()):
                yield re.sub(r"\s+[#;].*", "", value).strip().strip("\"'")


def _expanded(path: str, environment: Mapping[str, str]) -> str:
    """With the child's variables, not ours. Empty if it is relative, or a variable is not set."""
    home = environment.get("HOME") or os.path.expanduser("~")
    path = re.sub(r"^~(?=[/\\])", lambda _: home, path)
    path = re.sub(r"\$\{?(\w+)\}?", lambda found: environment.get(found[1]) or found[0], path)
    return path if os.path.isabs(path) else ""
