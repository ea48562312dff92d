"""Makes the README's picture of the viewer, from a real run.

python -m tests.real.viewer.screenshot            writes docs/viewer.png
python -m tests.real.viewer.screenshot FOLDER     writes every view there: light and dark, at three widths
"""

import sys
import tempfile
from itertools import product
from pathlib import Path
from urllib.parse import urlencode

from tests.real.viewer.scenes import QUESTIONS, RULE, SWITCH, chromium, run_ferry, serving, visit
from tests.support.project import Project

README_PICTURE = Path(__file__).parents[3] / "docs" / "viewer.png"


def routes(project):
    rule = {"file": project.path("agent.py"), "line": 10}
    return {
        "file": f"request/{SWITCH}?{urlencode(rule)}",
        "request": "request",
        "diff": f"diff/{SWITCH}",
        "ask": f"ask/{SWITCH}?{urlencode({'text': RULE})}",
        "timeline": f"timeline/{SWITCH}",
        "assembly": f"assembly/{SWITCH}",
        "coverage": f"coverage?{urlencode({'file': rule['file']})}",
        "cost": "cost",
    }


def shoot(browser, address, path, scheme, width, scale=1):
    page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme, device_scale_factor=scale)
    visit(page, address)
    page.screenshot(path=path, animations="disabled")
    page.close()


def main(folder=None):
    with tempfile.TemporaryDirectory() as scratch:
        project = Project(scratch)
        run_ferry(project, *QUESTIONS)
        with serving(project) as url, chromium() as browser:
            if folder is None:
                shoot(browser, f"{url}#/{routes(project)['file']}", README_PICTURE, "light", 1360, scale=1.5)
                return
            for (name, route), scheme, width in product(routes(project).items(), ("light", "dark"), (1440, 720, 390)):
                shoot(browser, f"{url}#/{route}", Path(folder, f"{name}-{scheme}-{width}.png"), scheme, width)


if __name__ == "__main__":
    main(*sys.argv[1:])
