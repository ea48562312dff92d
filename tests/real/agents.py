"""Installs the real agents, and runs commands where only loopback can be reached.

    python -m tests.real.agents [NAME…]      install ahead of the tests, which otherwise install on first use

Needs Linux with `unshare` and `ip`, and `micromamba`, `mamba` or `conda` for Node 24 and ripgrep.
PROMPTWIRE_AGENT_CACHE names the folder to install into. PROMPTWIRE_AGENTS=newest takes the newest versions.
"""

import fcntl
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

NEWEST = os.environ.get("PROMPTWIRE_AGENTS") == "newest"
CACHE = Path(os.environ.get("PROMPTWIRE_AGENT_CACHE") or Path.home() / ".cache" / "promptwire-agents")
NODE = CACHE / "node"
LOCAL_URL = "http://127.0.0.1:11434/v1"


@dataclass(frozen=True)
class Agent:
    """How to install an agent, and the least that it needs for one turn with a dummy key."""

    folder: str
    package: str
    version: str
    command: tuple[str, ...]  # the prompt follows
    environment: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    registry: str = "npm"
    extra: str = ""  # of a Python package; it brings a program of that name


def hermes_config(base_url=LOCAL_URL):
    lines = ["provider: custom", "default: mock", f"base_url: {base_url}", "api_key: dummy", "context_length: 65536"]
    return "model:\n" + "".join(f"  {line}\n" for line in lines)


def openclaw_config(**defaults):
    model = {"id": "mock", "name": "Mock", "contextWindow": 200_000, "maxTokens": 4096}
    provider = {"baseUrl": LOCAL_URL, "apiKey": "dummy", "api": "openai-completions", "models": [model]}
    defaults = {"model": {"primary": "local/mock"}, "skipBootstrap": True, "workspace": "~/project", **defaults}
    settings = {"agents": {"defaults": defaults}, "models": {"providers": {"local": provider}}}
    return json.dumps({**settings, "logging": {"file": "~/.openclaw/openclaw.log"}}, indent=2)


AGENTS = {
    "hermes": Agent(
        "hermes",
        "hermes-agent",
        "0.19.0",
        ("hermes", "-z"),
        {"TIRITH_ENABLED": "0", "HERMES_DISABLE_LAZY_INSTALLS": "1"},
        {"~/.hermes/config.yaml": hermes_config()},
        "pypi",
        "mcp",
    ),
    "openclaw": Agent(
        "openclaw",
        "openclaw",
        "2026.9.6",
        ("openclaw", "agent", "--local", "--agent", "main", "--message"),
        files={"~/.openclaw/openclaw.json": openclaw_config()},
    ),
    "claude-code": Agent(
        "claude-code", "@anthropic-ai/claude-code", "2.1.358", ("claude", "-p"), {"ANTHROPIC_API_KEY": "dummy"}
    ),
    "codex": Agent(
        "codex", "@openai/codex", "0.177.3", ("codex", "exec", "--skip-git-repo-check"), {"CODEX_API_KEY": "dummy"}
    ),
    "gemini": Agent(
        "gemini-cli",
        "@google/gemini-cli",
        "0.72.0",
        ("gemini", "-p"),
        {"GEMINI_API_KEY": "dummy", "GEMINI_CLI_TRUST_WORKSPACE": "true"},
        {"~/.gemini/settings.json": '{"security": {"auth": {"selectedType": "gemini-api-key"}}}'},
    ),
    "opencode": Agent(
        "opencode-ai",
        "opencode-ai",
        "1.19.5",
        ("opencode", "run"),
        {"OPENCODE_DISABLE_MODELS_FETCH": "1", "ANTHROPIC_API_KEY": "dummy", "npm_config_fetch_retries": "0"},
    ),
    "copilot": Agent(
        "copilot",
        "@github/copilot",
        "1.0.102",
        ("copilot", "-p"),
        {
            "COPILOT_PROVIDER_BASE_URL": LOCAL_URL,
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "gpt-4.1",
            "COPILOT_OFFLINE": "true",
        },
    ),
    "qwen": Agent(
        "qwen",
        "@qwen-code/qwen-code",
        "0.24.4",
        ("qwen", "-p"),
        {"OPENAI_API_KEY": "dummy", "OPENAI_BASE_URL": "https://api.openai.com/v1", "OPENAI_MODEL": "gpt-4.1"},
    ),
    "pi": Agent("pi", "@earendil-works/pi-coding-agent", "1.11.0", ("pi", "-p"), {"ANTHROPIC_API_KEY": "dummy"}),
    "cline": Agent("cline", "cline", "3.0.76", ("cline", "-P", "anthropic", "-k", "dummy")),
    "kilo": Agent(
        "kilo",
        "@kilocode/cli",
        "7.7.7",
        ("kilo", "run", "-m", "anthropic/claude-sonnet-4-5"),
        {"KILO_DISABLE_MODELS_FETCH": "1", "ANTHROPIC_API_KEY": "dummy", "npm_config_fetch_retries": "0"},
    ),
    "continue": Agent(
        "continue",
        "@continuedev/cli",
        "1.5.47",
        ("cn", "-p"),
        files={
            "~/.continue/config.yaml": "name: local\nversion: 1.0.0\nschema: v1\nmodels:\n"
            "  - {name: gpt, provider: openai, model: gpt-4.1, apiKey: dummy}\n"
        },
    ),
    "kimi": Agent(
        "kimi",
        "@moonshot-ai/kimi-code",
        "2.1.0",
        ("kimi", "-p"),
        files={
            "~/.kimi-code/config.toml": 'default_model = "k"\n'
            '[providers.p]\ntype = "kimi"\nbase_url = "https://api.moonshot.ai/v1"\napi_key = "dummy"\n'
            '[models.k]\nprovider = "p"\nmodel = "kimi-k2"\nmax_context_size = 200000\n'
        },
    ),
    "crush": Agent(
        "crush",
        "crush",
        "0.46.1",
        ("crush", "run", "-q"),
        {"ANTHROPIC_API_KEY": "dummy", "CRUSH_DISABLE_PROVIDER_AUTO_UPDATE": "1", "CRUSH_DISABLE_METRICS": "1"},
        registry="conda",
    ),
    "aider": Agent(
        "aider",
        "aider-chat",
        "0.86.2",
        ("aider", "--model", "gpt-4o", "--yes-always", "--no-check-update", "--no-gitignore", "-m"),
        {"OPENAI_API_KEY": "dummy", "LITELLM_LOCAL_MODEL_COST_MAP": "True", "AIDER_ANALYTICS": "false"},
        registry="pypi",
    ),
    "vibe": Agent(
        "vibe", "mistral-vibe", "3.0.2", ("vibe", "--trust", "-p"), {"MISTRAL_API_KEY": "dummy"}, registry="pypi"
    ),
    "openhands": Agent(
        "openhands",
        "openhands",
        "1.16.0",
        ("openhands", "--headless", "--override-with-envs", "-t"),
        {"LLM_API_KEY": "dummy", "LLM_MODEL": "openai/gpt-4.1", "LITELLM_LOCAL_MODEL_COST_MAP": "True"},
        registry="pypi",
    ),
}


FIRST_SEVEN = tuple(AGENTS)[:7]


def prefix(name):
    return CACHE / ("newest" if NEWEST else "") / AGENTS[name].folder


def installed_version(name):
    agent = AGENTS[name]
    if agent.registry != "npm":
        places = {"pypi": f"lib/python*/site-packages/{agent.package.replace('-', '_')}-*.dist-info"}
        records = prefix(name).glob(places.get(agent.registry, f"conda-meta/{agent.package}-*.json"))
        return next((record.stem.split("-")[1] for record in records), None)
    manifest = prefix(name) / "node_modules" / AGENTS[name].package / "package.json"
    return json.loads(manifest.read_text("utf-8"))["version"] if manifest.exists() else None


@cache
def install(name):
    """The folders to put on PATH for an agent, which is installed first unless it is there already."""
    agent, folder = AGENTS[name], prefix(name)
    programs = folder / "bin" if agent.registry != "npm" else folder / "node_modules" / ".bin"
    folder.mkdir(parents=True, exist_ok=True)
    with open(CACHE / ".lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if agent.registry == "npm":
            _install_node()
        is_whole = (programs / agent.command[0]).exists() and (not agent.extra or (programs / agent.extra).exists())
        if NEWEST or installed_version(name) != agent.version or not is_whole:
            {"npm": _install_from_npm, "pypi": install_from_pypi, "conda": _install_from_conda}[agent.registry](
                agent, folder
            )
    return [str(programs), str(NODE / "bin")]


def from_conda(folder, program, *packages):
    """The path of a program of these conda-forge packages, which are installed first unless it is there."""
    if not (folder / "bin" / program).exists():
        conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
        if conda is None:
            raise RuntimeError(f"{program} comes from conda-forge: install micromamba, or put it in {folder}/bin")
        channel = ["--override-channels", "-c", "conda-forge"]
        subprocess.run([conda, "create", "-y", "-q", "-p", folder, *channel, *packages], check=True)
    return folder / "bin" / program


def _install_node():
    from_conda(NODE, "rg", "nodejs=24", "ripgrep")


def _install_from_conda(agent, folder):
    shutil.rmtree(folder)
    from_conda(folder, agent.command[0], agent.package if NEWEST else f"{agent.package}={agent.version}")


def install_from_pypi(agent, folder):
    package = f"{agent.package}[{agent.extra}]" if agent.extra else agent.package
    wanted = ["--upgrade", package if NEWEST else f"{package}=={agent.version}"]
    python, uv = folder / "bin" / "python", os.environ.get("UV") or shutil.which("uv")
    if not python.exists():
        base = sys.executable if agent.folder == "hermes" else from_conda(CACHE / "python", "python", "python=3.12")
        subprocess.run([base, "-m", "venv", "--clear", *["--without-pip"] * bool(uv), folder], check=True)
    installer = [uv, "pip", "install", "--compile-bytecode", "-p", python] if uv else [python, "-m", "pip", "install"]
    subprocess.run([*installer, "-q", *wanted], check=True)


def _install_from_npm(agent, folder):
    environment = {**os.environ, "PATH": os.pathsep.join([str(NODE / "bin"), os.environ["PATH"]])}
    options = ["--no-audit", "--no-fund", "--save-exact", *["--ignore-scripts"] * (agent.package == "openclaw")]
    wanted = f"{agent.package}@{'latest' if NEWEST else agent.version}"
    subprocess.run(["npm", "install", "--prefix", folder, *options, wanted], env=environment, check=True)


def isolated(command):
    """The command, to be run in a network namespace of its own. Servers that it needs must be started inside it."""
    unshare = ["unshare", "--net", *["--map-root-user"] * (os.geteuid() != 0)]
    ip = shutil.which("ip", path=os.pathsep.join([os.environ["PATH"], "/usr/sbin", "/sbin"]))
    if ip is None:
        raise RuntimeError("the real agents run in a network namespace, which needs `ip` from iproute2")
    return [*unshare, "sh", "-c", '"$0" link set lo up && exec "$@"', ip, *map(str, command)]


def prepare(project, name):
    """Sets a scratch project up for an agent, and returns the command that a prompt completes.

    The project's environment holds nothing of ours but PATH. Settings that the test has written are kept.
    """
    agent, temporary = AGENTS[name], project.home.parent / "tmp"
    temporary.mkdir(exist_ok=True)
    folders = [*install(name), str(Path(sys.executable).parent), "/usr/bin", "/bin"]
    project.env |= {**agent.environment, **project.env, "PATH": os.pathsep.join(folders), "TMPDIR": str(temporary)}
    for path, content in agent.files.items():
        if not project.path(path).exists():
            project.write(path, content)
    return list(agent.command)


def under_a_gateway(project, *prompts):
    """A command that gives OpenClaw these turns through its gateway, which alone has hooks and sub-agents."""
    path = project.path("~/.openclaw/openclaw.json")
    gateway = {"mode": "local", "auth": {"mode": "token", "token": "dummy"}}
    path.write_text(json.dumps(json.loads(path.read_text()) | {"gateway": gateway}))
    ready = "until openclaw gateway health >/dev/null 2>&1; do kill -0 $! || exit; sleep 1; done"
    turns = 'for each; do openclaw agent --agent main --message "$each" || exit; done'
    return ["sh", "-c", f"openclaw gateway & trap 'kill $!; wait' EXIT; {ready}; {turns}", "sh", *prompts]


def run_isolated(project, *command, timeout=240):
    return project.call(*isolated(command), stdin=subprocess.DEVNULL, timeout=timeout)


def ask_isolated(project, *words):
    done = run_isolated(project, "promptwire", *words, "--json", timeout=290)
    assert done.returncode in (0, 1), done.stderr
    return json.loads(done.stdout)


if __name__ == "__main__":
    for name in sys.argv[1:] or FIRST_SEVEN:
        install(name)
        print(name, installed_version(name))
