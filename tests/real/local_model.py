"""SmolLM2 on Ollama and on llama.cpp, both from conda-forge. Each server starts inside the test's network namespace."""

import os
import shlex
import shutil
import sys
import urllib.request

from tests.real import agents

FOLDER = agents.CACHE / "local"
MODEL = "https://huggingface.co/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/main/"
PARTS = ("config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "model.safetensors")
# As many templates do, this one has a place for the first system message alone.
MODELFILE = '''FROM ./weights
TEMPLATE """{{ range $i, $m := .Messages }}{{ if or (ne $m.Role "system") (eq $i 0) }}<|im_start|>{{ $m.Role }}
{{ $m.Content }}<|im_end|>
{{ end }}{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
'''
JINJA = (
    "{% for m in messages %}{% if m.role != 'system' or loop.first %}"
    "<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n"
    "{% endif %}{% endfor %}<|im_start|>assistant\n"
)
WAIT = """import sys, time, urllib.request
for _ in range(600):
    try:
        sys.exit(urllib.request.urlopen(sys.argv[1]).status != 200)
    except OSError:
        time.sleep(0.1)
sys.exit(1)"""


def beside(server, health, *command):
    """A command that runs while a server does."""
    wait = shlex.join([sys.executable, "-c", WAIT, health])
    script = f'{shlex.join(map(str, server))} >/dev/null 2>&1 & {wait} && "$@"; status=$?; kill $!; exit $status'
    return ["sh", "-c", script, "sh", *command]


def with_server(project, name, *command):
    """It serves the model `smol` on port 11434."""
    llama = agents.from_conda(FOLDER, "llama-server", "llama.cpp=9222=cpu*")
    # conda-forge's build of 0.24.0 crashes as it loads a model.
    ollama = agents.from_conda(agents.CACHE / "ollama", "ollama", "ollama=0.17.7=cpu*")
    project.env["OLLAMA_MODELS"] = str(FOLDER / "models")
    served = [ollama, "serve"], "http://127.0.0.1:11434"
    if not (FOLDER / "models" / "manifests" / "registry.ollama.ai").exists():
        (FOLDER / "weights").mkdir(exist_ok=True)
        for part in PARTS:
            with urllib.request.urlopen(MODEL + part) as source, open(FOLDER / "weights" / part, "wb") as copy:
                shutil.copyfileobj(source, copy)
        (FOLDER / "Modelfile").write_text(MODELFILE)
        done = agents.run_isolated(project, *beside(*served, ollama, "create", "smol", "-f", FOLDER / "Modelfile"))
        assert done.returncode == 0, done.stderr
    if name == "llama.cpp":
        weights = max((FOLDER / "models" / "blobs").iterdir(), key=os.path.getsize)
        options = ["-m", weights, "--port", "11434", "--jinja", "--chat-template", JINJA]
        served = [llama, *options], "http://127.0.0.1:11434/health"
    return agents.run_isolated(project, *beside(*served, *command), timeout=100)
