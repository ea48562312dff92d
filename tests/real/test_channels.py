"""A hook, an MCP server and a plugin on each real agent that has them, all in one turn."""

import json

import pytest

from tests.real import agents
from tests.support.asking import ask

HOOK, PERSON = "The harbour is closed until noon on Friday.", "This notice is meant for the person alone."
TOOL, PLUGIN = "Looks up the height of the tide at a port.", "Quote every bearing in degrees true."
SERVER = f"""import json, sys
TOOL = {{"name": "tide", "description": "{TOOL}", "inputSchema": {{"type": "object", "properties": {{}}}}}}
for line in sys.stdin:
    call = json.loads(line)
    about = {{"capabilities": {{"tools": {{}}}}, "serverInfo": {{"name": "sea", "version": "1"}}}}
    version = {{"protocolVersion": call.get("params", {{}}).get("protocolVersion")}}
    result = {{"initialize": about | version, "tools/list": {{"tools": [TOOL]}}}}.get(call.get("method"))
    answer = {{"result": result}} if result else {{"error": {{"code": -32601, "message": "unknown"}}}}
    if "id" in call:
        print(json.dumps({{"jsonrpc": "2.0", "id": call["id"], **answer}}), flush=True)
"""
SKILL = f"---\nname: bearings\ndescription: {PLUGIN}\n---\nThe body.\n"
CODEX_PLUGIN = '[plugins."kit@local"]\nenabled = true\n[features]\nomit_skill_descriptions = false\n'


def hook(project, context):
    """Its second line reaches the model, and its third does not."""
    text = f'import json\nout = {json.dumps(context)}\nprint(json.dumps({{**out, "systemMessage": "{PERSON}"}}))\n'
    return f"python {project.write('tools/hook.py', text)}"


def on_start(project):
    command = hook(project, {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": HOOK}})
    return {"SessionStart": [{"hooks": [{"type": "command", "command": command}]}]}


def claude_code(project, server):
    project.write(".claude/settings.json", json.dumps({"hooks": on_start(project)}))
    project.write("~/servers.json", json.dumps({"mcpServers": {"sea": server}}))
    project.write("~/kit/.claude-plugin/plugin.json", '{"name": "kit"}')
    project.write("~/kit/skills/bearings/SKILL.md", SKILL)
    project.env["ENABLE_TOOL_SEARCH"] = "false"
    return ["--mcp-config", project.path("~/servers.json"), "--plugin-dir", project.path("~/kit")]


def codex(project, server):
    project.write("~/.codex/hooks.json", json.dumps({"hooks": on_start(project)}))
    table = f'[mcp_servers.sea]\ncommand = "python"\nargs = {json.dumps(server["args"])}\nrequired = true\n'
    project.write("~/.codex/config.toml", f'model = "gpt-4.1"\n{table}{CODEX_PLUGIN}')
    project.write("~/.codex/plugins/cache/local/kit/1.0.0/.codex-plugin/plugin.json", '{"name": "kit"}')
    project.write("~/.codex/plugins/cache/local/kit/1.0.0/skills/bearings/SKILL.md", SKILL)
    return ["--dangerously-bypass-hook-trust"]


def gemini(project, server):
    login = json.loads(agents.AGENTS["gemini"].files["~/.gemini/settings.json"])
    settings = {"hooks": on_start(project), "mcpServers": {"sea": {**server, "trust": True}}}
    project.write("~/.gemini/settings.json", json.dumps(login | settings))
    project.write("~/.gemini/extensions/kit/gemini-extension.json", '{"name": "kit", "version": "1.0.0"}')
    project.write("~/.gemini/extensions/kit/GEMINI.md", PLUGIN)
    return []


def opencode(project, server):
    settings = {"mcp": {"sea": {"type": "local", "command": ["python", *server["args"]]}}}
    project.write("opencode.json", json.dumps(settings))
    transform = f'"experimental.chat.system.transform": async (_, out) => {{ out.system.push("{PLUGIN}") }}'
    project.write(".opencode/plugins/kit.js", f"export const Kit = async () => ({{ {transform} }})\n")
    return []


def copilot(project, server):
    hooks = {"sessionStart": [{"type": "command", "bash": hook(project, {"additionalContext": HOOK})}]}
    project.write("~/.copilot/hooks/start.json", json.dumps({"version": 1, "hooks": hooks}))
    project.write("~/.copilot/mcp-config.json", json.dumps({"mcpServers": {"sea": {**server, "tools": ["*"]}}}))
    project.write("~/kit/plugin.json", '{"name": "kit"}')
    project.write("~/kit/skills/bearings/SKILL.md", SKILL)
    return ["--plugin-dir", project.path("~/kit")]


def hermes(project, server):
    hooks = {"pre_llm_call": [{"command": hook(project, {"context": HOOK})}]}
    settings = {"hooks": hooks, "hooks_auto_accept": True, "plugins": {"enabled": ["kit"]}}
    settings |= {"mcp_servers": {"sea": server}, "mcp_discovery_timeout": 30}
    lines = "".join(f"{key}: {json.dumps(value)}\n" for key, value in settings.items())
    project.write("~/.hermes/config.yaml", agents.hermes_config() + lines)
    project.write("~/.hermes/plugins/kit/plugin.yaml", "name: kit\n")
    code = f'def register(ctx):\n    ctx.register_hook("pre_llm_call", lambda **_: {{"context": "{PLUGIN}"}})\n'
    project.write("~/.hermes/plugins/kit/__init__.py", code)
    return []


def openclaw(project, server):
    settings = {"mcp": {"servers": {"sea": server}}, "tools": {"toolSearch": False}}
    settings["plugins"] = {"entries": {"kit": {"enabled": True, "hooks": {"allowConversationAccess": True}}}}
    settings["hooks"] = {"internal": {"enabled": True, "entries": {"notice": {"enabled": True}}}}
    manifest = {"id": "kit", "activation": {"onStartup": True}, "configSchema": {"type": "object"}}
    project.write("~/.openclaw/extensions/kit/openclaw.plugin.json", json.dumps(manifest))
    package = {"name": "kit", "type": "module", "openclaw": {"extensions": ["./index.js"]}}
    project.write("~/.openclaw/extensions/kit/package.json", json.dumps(package))
    adds = f'api.on("before_prompt_build", () => ({{ appendSystemContext: "{PLUGIN}" }}))'
    project.write(
        "~/.openclaw/extensions/kit/index.js", f'export default {{ id: "kit", register(api) {{ {adds} }} }}\n'
    )
    header = 'name: notice\ndescription: Adds a notice.\nmetadata: {"openclaw": {"events": ["agent:bootstrap"]}}'
    project.write("~/.openclaw/hooks/notice/HOOK.md", f"---\n{header}\n---\n")
    file = f'{{ name: "AGENTS.md", path: "NOTICE.md", content: "{HOOK}", missing: false }}'
    project.write(
        "~/.openclaw/hooks/notice/handler.js", f"export default (e) => e.context.bootstrapFiles.push({file})\n"
    )
    project.write("~/.openclaw/openclaw.json", json.dumps(json.loads(agents.openclaw_config()) | settings))
    return []


EVERY = {HOOK: "hook", TOOL: "mcp", PLUGIN: "plugin"}
CASES = {
    "claude-code": (claude_code, [HOOK, TOOL, PLUGIN]),
    "codex": (codex, [HOOK, TOOL, PLUGIN]),
    "gemini": (gemini, [HOOK, TOOL, PLUGIN]),
    "opencode": (opencode, [TOOL, PLUGIN]),  # its hooks are plugins
    "copilot": (copilot, [HOOK, TOOL, PLUGIN]),
    "hermes": (hermes, [HOOK, TOOL, PLUGIN]),
    "openclaw": (openclaw, [HOOK, TOOL, PLUGIN]),
}


@pytest.mark.parametrize("name", CASES)
def test_each_is_traced_to_its_source(project, name):
    build, texts = CASES[name]
    options = build(project, {"command": "python", "args": [str(project.write("tools/server.py", SERVER))]})
    command = [*agents.prepare(project, name), "Say hello.", *options]
    command = agents.under_a_gateway(project, "Say hello.") if name == "openclaw" else command
    project.track()
    done = agents.run_isolated(project, "promptwire", "run", "--offline", "--", *command)
    assert done.returncode == 0, done.stderr
    sent = project.promptwire("show", "--raw").stdout
    assert [text for text in (*texts, PERSON) if text in sent] == texts
    verdicts = {text: ask(project, text) for text in texts}
    assert {text: (each.verdict, each.channel) for text, each in verdicts.items()} == {
        text: ("sent", EVERY[text]) for text in texts
    }
    for text, verdict in verdicts.items():
        assert text in project.path(verdict.source.path).read_text().split("\n")[verdict.source.line - 1]
        assert "incidental" not in [warning.code for warning in verdict.warnings]
    if project.path("tools/hook.py").exists():
        assert ask(project, PERSON).cause == "discarded"
