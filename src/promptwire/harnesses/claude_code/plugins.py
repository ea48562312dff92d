"""Claude Code's plugins, which it reads from an installed copy that is keyed by version."""

import os

from promptwire.harnesses.loading.settings import Layers, Settings, is_true, mapping, mappings, strings
from promptwire.harnesses.loading.survey import Plugin, Survey
from promptwire.model.causes import Loss


def installed_plugins(survey: Survey, home: str, settings: Layers) -> list[Plugin]:
    index = Settings(survey.workspace, os.path.join(home, "plugins", "installed_plugins.json"))
    plugins = []
    for key, installs in mapping(index.get("plugins")).items():
        fix = f"switch it on with `claude plugin enable {key}`, which writes {survey.show(settings.files[0].path)}"
        off = (
            None if is_true(settings.get("enabledPlugins", key)) else Loss("disabled", f"the plugin {key} is off", fix)
        )
        for install in mappings(installs if isinstance(installs, list) else [installs]):
            if install.get("projectPath") in (None, survey.root, survey.cwd):
                folders = map(survey.workspace.locate, strings(install.get("installPath")))
                plugins += [Plugin(key.partition("@")[0], folder, off) for folder in folders]
    return plugins


def note_stale_install(survey: Survey, plugin: Plugin) -> None:
    """The skills of a plugin that is written in this project, where they differ from the installed copy."""
    ending = os.path.join(os.sep + ".claude-plugin", "plugin.json")
    for manifest in (path for path in survey.tree if path.endswith(ending)):
        source = manifest.removesuffix(ending)
        if source == plugin.folder or Settings(survey.workspace, manifest).get("name") != plugin.name:
            continue
        for file in survey.files_under(os.path.join(source, "skills"), ".md"):
            copy = survey.workspace.file(plugin.folder + file.path[len(source) :])
            if copy and copy.data == file.data and copy.path in survey.loaded:
                entry = survey.loaded[copy.path]
                survey.add(file, entry.kind, trigger=entry.trigger, name=entry.name, body=entry.body)
            else:
                reason = f"Claude Code reads the installed copy in {survey.show(plugin.folder)}, which differs"
                fix = f"raise `version` in {survey.show(manifest)}, then run `claude plugin update {plugin.name}`"
                survey.skip(file, "skill", "not-deployed", reason, fix)
