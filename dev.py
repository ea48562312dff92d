"""Sets up .venv from the lock file, then runs one thing in it. Needs only Python 3.11 or newer.

python3 dev.py demo           the demo
python3 dev.py test [ARGS]    the tests
python3 dev.py real [ARGS]    the tests against real agents, SDKs, frameworks and a browser
python3 dev.py check          ruff, mypy and the import contracts
python3 dev.py harnesses      each description against its real agent
python3 dev.py bench NAME     benchmarks/NAME.py
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
UV = "uv==0.13.15"


def program(environment: str, name: str) -> str:
    return str(ROOT / environment / (f"Scripts/{name}.exe" if os.name == "nt" else f"bin/{name}"))


def run(*command: str, **variables: str) -> None:
    if status := subprocess.call(command, cwd=ROOT, env={**os.environ, **variables}):
        sys.exit(status)


def set_up(environment: str, *selection: str) -> None:
    if not os.path.exists(program(".venv-uv", "uv")):
        print("Setting up; this happens once.", file=sys.stderr)
        venv.create(ROOT / ".venv-uv", with_pip=True)
        run(program(".venv-uv", "python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", UV)
    options = ("--frozen", "--inexact", "--quiet", "--compile-bytecode", "--python", sys.executable)
    run(program(".venv-uv", "uv"), "sync", *options, *selection, UV_PROJECT_ENVIRONMENT=environment)


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("promptwire needs Python 3.11 or newer")
    task, *rest = sys.argv[1:] or [""]
    if task == "demo":
        set_up(".venv", "--no-dev")
        run(program(".venv", "promptwire"), "demo", *rest)
    elif task == "test":
        set_up(".venv")
        run(program(".venv", "pytest"), "-n", "auto", *rest)
    elif task == "real":
        # The frameworks get an environment of their own, so that the default tests never come to lean on them.
        set_up(".venv-full", "--all-extras", "--all-groups")
        run(program(".venv-full", "pytest"), "tests/real", *rest, UV=program(".venv-uv", "uv"))
    elif task == "check":
        set_up(".venv-full", "--all-extras", "--all-groups")
        for name, *arguments in (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]):
            run(program(".venv-full", name), *arguments)
    elif task == "harnesses":
        set_up(".venv")
        run(program(".venv", "python"), "-m", "tests.real.descriptions", *rest, UV=program(".venv-uv", "uv"))
    elif task == "bench" and rest:
        set_up(".venv-full", "--all-extras", "--all-groups")
        run(program(".venv-full", "python"), f"benchmarks/{rest[0]}.py", *rest[1:], UV=program(".venv-uv", "uv"))
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main()
