"""A scratch home with the deploy plan rendered into it."""

import os
from collections.abc import Mapping, Sequence

from promptwire.check.scratch import Scratch, settings_files
from promptwire.deploy.project import Project
from promptwire.deploy.writing import mode_of
from promptwire.harnesses.base import Harness
from promptwire.model.workspace import Snapshot
from promptwire.plan.layers import is_undiscovered
from promptwire.plan.pairings import is_within
from promptwire.plan.state import state_path
from promptwire.sources.disk import Disk
from promptwire.text.secrets import mask_bytes


class PlannedHome(Scratch):
    """The project is used where it is, unless the plan or the agent would change it."""

    def __init__(
        self,
        project: Project,
        folder: str,
        environment: Mapping[str, str],
        harnesses: list[Harness],
        asked_about: Sequence[str],
    ) -> None:
        real = Disk(project.plan.config.folder, environment)
        settings = settings_files(real, harnesses)
        super().__init__(real, environment, folder)
        self._project, self._asked_about = project, asked_about
        root, home, targets = self.setting.root, self.setting.home, project.plan.targets
        is_linked = not is_within(home, root) and not self._needs_copy(harnesses)
        if is_linked:
            self.link_project()
        elif not is_within(home, root):
            self.copy_project(links_keys=True)
        self.place_settings(settings, (target.path for target in targets))
        for target in (target for target in targets if not (is_linked and is_within(target.path, root))):
            self.place(target.path, target.data, mode_of(target.sources[0]) or 0 if target.data is not None else 0)

    def _needs_copy(self, harnesses: list[Harness]) -> bool:
        root, targets = self.setting.root, self._project.plan.targets
        # A harness that looks in every folder above the project would find the real home's files there.
        in_place = Disk(self._project.plan.config.folder, self.environment)
        seen = {entry.path for each in harnesses for entry in each.survey(in_place) if not is_undiscovered(entry)}
        leaks = any(target.path in seen and not is_within(target.path, root) for target in targets)
        # A hidden folder of the home, such as ~/.claude, is where an agent writes its history and settings.
        is_agents_own = root.startswith(os.path.join(self.setting.home, "."))
        drifted = [target.path for target in targets if target.state != "current"]
        return leaks or is_agents_own or any(is_within(path, root) for path in (*drifted, *self.folders.values()))

    def out_of_reach(self) -> list[str]:
        """Targets that differ from the plan, and that no variable can lead the agent away from."""
        return [
            each.path for each in self._project.plan.targets if each.state != "current" and not self.reaches(each.path)
        ]

    def real_snapshot(self, snapshot: Snapshot) -> Snapshot:
        """As if the plan had been deployed to the real home, and nothing else were there."""
        workspace, plan = self._project.workspace, self._project.plan
        inputs = [plan.config.path, state_path(workspace, plan.config), *self._asked_about]
        inputs += [source for target in plan.targets if not target.orphan for source in target.sources]
        inputs += [plan.profile.path] if plan.profile else []
        targets = {target.path for target in plan.targets}
        files = {
            file.path: file.holding(mask_bytes(file.data))
            for path in inputs
            if path not in targets and (file := workspace.file(path))
        }
        real = super().real_snapshot(snapshot)
        return real.holding(files | dict(real.files))
