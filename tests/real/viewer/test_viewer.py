"""Every view in real Chromium, served and exported, on real runs. Any console error or stray request fails a test."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.real import agents
from tests.real.viewer.scenes import LAST, PERSIAN, QUESTIONS, RULE, SWITCH, chromium, run_ferry, serving, visit
from tests.support.project import Project

VIEWS = ("request", "diff", "ask", "timeline", "assembly", "coverage", "cost")
MARKUP = "</script><script>window.ran=1</script><img src=x onerror=window.ran=1> ![x](x.png)"

expect.set_options(timeout=30_000)


def export(project, name, *words):
    path = project.home.parent / name
    done = project.promptwire("export", "--html", path, *words)
    assert done.returncode == 0, done.stderr
    return path.as_uri()


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(viewport={"width": 1440, "height": 800}), []
    page.set_default_timeout(60_000)
    own = re.compile(r"http://127\.0\.0\.1:\d+/[\w-]+/(api/\w+(\?.*)?|\w+\.(js|css))?$|file:.*\.html$|data:")
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda request: own.match(request.url.partition("#")[0]) or faults.append(request.url))
    yield page
    page.close()
    assert faults == []


@pytest.fixture(scope="module")
def ferry(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("ferry"))
    run_ferry(project, *QUESTIONS)
    return project


@pytest.fixture(scope="module", params=["served", "exported"])
def url(request, ferry):
    if request.param == "exported":
        yield export(ferry, "page.html")
    else:
        with serving(ferry) as address:
            yield address


def test_spans_and_lines_lead_to_each_other(page, url):
    visit(page, f"{url}#/request/{SWITCH}")
    expect(page.locator(".legend")).to_contain_text("storm.md")
    page.locator(".part", has_text="Northwick").click()
    expect(page.locator(".source header")).to_have_text("profile.yaml")
    expect(page.locator(".line.lit")).to_contain_text("home_port: Northwick")
    page.locator(".legend a", has_text="agent.py").click()
    expect(page.locator(".note.lost")).to_contain_text(re.compile("Line 10 not sent.*overwritten.*Fix"))
    page.locator(".line", has_text="List today's sailings").click()
    expect(page.locator("[data-kind=tool-definition] .part.lit")).to_be_in_viewport()
    page.reload()
    expect(page.locator(".part.lit")).to_contain_text("List today's sailings")
    page.go_back()
    expect(page.locator(".part.lit")).to_have_count(0)


def test_a_request_opens_at_what_is_new_and_persian_runs_right_to_left(page, url):
    page.set_viewport_size({"width": 1440, "height": 420})
    visit(page, url)
    expect(page.locator(".block", has=page.locator(".tag.new")).first).to_be_in_viewport()
    expect(page.locator('[data-block="0"]')).not_to_be_in_viewport()
    expect(page.locator(".prompt .text", has_text=PERSIAN)).to_have_css("direction", "rtl")
    page.get_by_role("button", name="earlier messages").click()
    expect(page.locator(".prompt")).to_contain_text(QUESTIONS[0])


def test_ask_marks_the_failing_stage(page, url):
    visit(page, f"{url}#/ask/{SWITCH}")
    page.get_by_label("Sentence").fill(RULE)
    page.keyboard.press("Enter")
    expect(page.locator(".stages .lost")).to_have_text("Assembledlost here")
    expect(page.locator(".verdict header")).to_contain_text("overwritten")
    page.locator("body").press("j")
    expect(page.locator(".verdict h2")).to_have_text(f"Sent in request {SWITCH - 1}")
    page.get_by_label("Sentence").fill(RULE.replace("Never", "Always"))
    page.keyboard.press("Enter")
    expect(page.locator(".verdict h2")).to_have_text(re.compile("Not sent|Unknown"))


def test_the_timeline_has_a_hole_and_a_click_gives_the_diff(page, url):
    visit(page, f"{url}#/timeline")
    row = page.locator("tr", has_text="agent.py:10")
    expect(row.locator(".cell.whole")).to_have_count(SWITCH - 1)
    expect(page.locator(f'td[data-id="{SWITCH}"] .break')).to_be_visible()
    row.locator(".cell.gone").first.click()
    expect(page.locator(".change").first).to_contain_text(re.compile(f"left.*agent.py:10.*{RULE}"))
    page.get_by_role("link", name="Diff", exact=True).click()
    expect(page.locator(".message.same")).to_contain_text("7 messages")


def test_assembly_coverage_and_cost(page, url):
    visit(page, f"{url}#/assembly/{SWITCH}")
    expect(page.locator(".node", has_text="night.md")).to_contain_text("not sent")
    expect(page.locator(".band")).not_to_have_count(0)
    page.keyboard.press("6")
    page.locator("a.record", has_text="agent.py").click()
    expect(page.locator(".covered", has_text=RULE)).to_contain_text(f"{SWITCH - 1} of {LAST}")
    page.keyboard.press("7")
    expect(page.locator(".record", has_text="system.md")).to_contain_text("$")
    page.locator(".breach").click()
    expect(page.locator(".change").first).to_contain_text(RULE)


def test_keyboard_search_and_theme(page, url):
    visit(page, url)
    page.keyboard.press("/")
    page.keyboard.type("my DOG")
    expect(page.locator(".row")).to_have_count(1)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(QUESTIONS[1])
    page.keyboard.press("Escape")
    page.keyboard.press("n")
    expect(page.locator(".line.lit")).to_contain_text("# Role")
    page.keyboard.press("t")
    expect(page.locator("body")).to_have_css("background-color", "rgb(22, 24, 29)")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keyboard")).to_be_visible()


def test_every_view_fits_half_a_screen(page, url):
    page.set_viewport_size({"width": 720, "height": 800})
    for view in VIEWS:
        visit(page, f"{url}#/{view}/{SWITCH}")
        expect(page.locator("main .heading")).to_be_visible()
        assert page.locator("main > *").evaluate("pane => pane.scrollWidth") <= 720, view
    page.get_by_role("button", name="Requests").click()
    expect(page.locator(".row").first).to_be_in_viewport()


def test_a_wrong_address_says_what_to_do(page, url):
    for route in ("request/99", "timeline/99", "nowhere"):
        visit(page, f"{url}#/{route}")
        expect(page.locator(".empty p")).to_be_visible()


def test_an_export_without_the_conversation_says_so(page, ferry):
    url = export(ferry, "bare.html", "--no-conversation")
    for view in VIEWS:
        visit(page, f"{url}#/{view}/{SWITCH}")
        expect(page.locator("main .heading")).to_be_visible()
        assert "wind is getting up" not in page.locator("body").inner_text()
    page.get_by_role("button", name="What this file holds").click()
    expect(page.get_by_role("dialog", name="What this file holds")).to_contain_text("left out")


def test_it_follows_a_live_run_from_empty_and_markup_stays_text(page, project):
    with serving(project) as served:
        visit(page, served)
        expect(page.locator(".empty")).to_contain_text("promptwire run")
        run_ferry(project, "Hello?")
        expect(page.locator("h1")).to_have_text("Hello?")
        project.write("prompts/<img src=x onerror=window.ran=1>.md", f"Say this and no more: {MARKUP}\n")
        run_ferry(project, f"Say this and no more: {MARKUP}")
        expect(page.locator("h1")).to_contain_text("Say this")
        for url in (served, export(project, "markup.html")):
            for route in (*VIEWS, "diff/3", f"ask?text={MARKUP}", "request"):
                visit(page, f"{url}#/{route}")
                assert page.evaluate("[window.ran, document.images.length]") == [None, 0]
            page.locator(".part", has_text=MARKUP).first.click()
            expect(page.locator(".line.lit")).to_contain_text(MARKUP)
        page.goto("about:blank")


def test_hermes_with_a_deployed_skill_and_a_sub_agent(page, project):
    hermes = agents.prepare(project, "hermes")
    shutil.copytree(Path(__file__).parents[3] / "examples" / "boat", project.root, dirs_exist_ok=True)
    assert project.promptwire("deploy").returncode == 0
    delegate = "{tool_calls: [{name: delegate_task, arguments: {goal: Work out the tide.}}]}"
    script = project.write("~/replies.yaml", f"[{{load_skill: navigator}}, {delegate}, Done.]")
    done = agents.run_isolated(project, "promptwire", "run", "--offline", "--script", script, "--", *hermes, "Plan it")
    assert done.returncode == 0, done.stderr
    with serving(project) as url:
        visit(page, f"{url}#/assembly")
        expect(page.locator(".deploy-stage", has_text="~/.hermes/SOUL.md")).to_contain_text("current")
        visit(page, f"{url}#/timeline")
        body = page.locator("tr", has_text=re.compile("navigator/SKILL.mdbody"))
        expect(body.locator(".cell").first).to_have_class("cell absent")
        expect(body.locator(".cell.whole")).not_to_have_count(0)
        expect(page.locator(".marks .agent", has_text="sub")).not_to_have_count(0)
        page.goto("about:blank")


@pytest.mark.parametrize("view", VIEWS)
def test_each_view_fits_a_phone(page, url, view):
    page.set_viewport_size({"width": 390, "height": 800})
    visit(page, f"{url}#/{view}/{SWITCH}")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert page.locator("main").bounding_box()["width"] > 350


def test_a_long_paste_is_asked_whole_or_refused(page, ferry):
    with serving(ferry) as served:
        visit(page, f"{served}#/ask/{SWITCH - 1}")
        page.get_by_label("Sentence").fill(RULE + " " * 5_000 + "And then some words that never went out.")
        page.keyboard.press("Enter")
        expect(page.locator(".verdict h2")).to_contain_text("Not sent")
        page.get_by_label("Sentence").fill("word " * 20_000)
        page.keyboard.press("Enter")
        expect(page.locator(".alert")).to_contain_text("too long")
        page.goto("about:blank")


def test_the_audit_shows_who_lacks_a_file(page, project):
    project.write("CLAUDE.md", "Give depths in metres.\n")
    project.write("AGENTS.md", "Keep a log of each passage.\n")
    with serving(project) as address:
        visit(page, f"{address}#/audit")
        expect(page.locator(".audit-table tr", has_text="AGENTS.md").first).to_contain_text("shadowed")
