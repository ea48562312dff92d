"""The shell scripts of the git hooks.

They name no project: they act only where the repository's own git config asks for it. So a hooks folder that is
shared, or committed, never deploys from a repository whose user did not install the hook.
"""

import re

SIGN = "# Written by `promptwire hook install`."
KEPT_SUFFIX = ".before-promptwire"
HEAD_NOTE = "promptwire-head"  # in the git folder of each worktree: the commit that was last followed

CHECKING = ("pre-commit", "pre-merge-commit")
# `reference-transaction` hears of every move of HEAD, a reset included, but not of a switch between branches.
FOLLOWING = ("reference-transaction", "post-checkout")

# The kept hook is found by its folder, since a hook manager may rename this script.
_START = f"""\
#!/bin/sh
{SIGN} `promptwire hook remove` puts back the hook that was here before.
hook="$(dirname "$0")/NAME"
kept() {{
    [ ! -x "$hook{KEPT_SUFFIX}" ] || RUN_KEPT "$@"
}}
each_project() {{
    python=$(git config --local promptwire.python)
    git config --local --get-all promptwire.project | {{
        failed=0
        while IFS= read -r project; do
            if [ -x "$python" ]; then
                "$python" -P -m promptwire hook "$@" --project "$project" </dev/null || failed=1
            else
                promptwire hook "$@" --project "$project" </dev/null || failed=1
            fi
        done
        exit $failed
    }}
}}
"""
_CHECK = """\
kept "$@" || exit
each_project run
"""
_FOLLOW = f"""\
follow() (
    git config --local promptwire.project >/dev/null && head=$(git rev-parse -q --verify HEAD) || exit
    note=$(git rev-parse --git-path {HEAD_NOTE})
    since=$(cat "$note" 2>/dev/null)
    [ "$head" != "$since" ] || [ -n "$1" ] || exit
    echo "$head" >"$note"
    cd "$(git rev-parse --show-toplevel)" || exit
    unset $(git rev-parse --local-env-vars)
    each_project follow --since="$since" || echo "promptwire: this commit is not deployed" >&2
)
"""
_BODIES = {
    "reference-transaction": f"""{_FOLLOW}\
updates=$(cat)
printf '%s\\n' "$updates" | kept "$@" || [ "$1" = committed ] || exit 1
[ "$1" != committed ] || follow "$(printf '%s\\n' "$updates" | grep ' HEAD$')"
exit 0
""",
    "post-checkout": f"""{_FOLLOW}\
kept "$@"
status=$?
follow
exit $status
""",
}


def script(name: str, kept: str) -> str:
    """`kept` is the text of the hook that it runs first."""
    command = f'"$hook{KEPT_SUFFIX}"'
    # Hook managers choose what to run by their script's own name, so such a script is given its old name as $0.
    shell = re.match(r"#! ?((?:\S*/env )?(?:[\w/]*/)?(?:ba|da)?sh(?: -[a-z]+)?) *\n", kept)
    if shell and re.search(r"\$\{?0", kept) and "BASH_SOURCE" not in kept:
        command = f"""{shell[1]} -c '. "$0{KEPT_SUFFIX}"' "$hook\""""
    return _START.replace("NAME", name).replace("RUN_KEPT", command) + _BODIES.get(name, _CHECK)
