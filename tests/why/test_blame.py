import html
import json
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.asking import ask, lines_sent, place, spans
from tests.support.project import Project
from tests.support.recording import called, chat, record, returned, system, user

RULES = """\
# Watch

Wake the skipper if the wind passes 25 knots.
Don't trust the "fast" fix when it's < 3 minutes old, and
say so to whoever has the watch.

Be brief.
"""
ALL_LINES = [1, 2, 3, 4, 5, 6, 7]


@pytest.mark.parametrize(
    "transport",
    [
        str,
        json.dumps,
        lambda text: json.dumps({"output": json.dumps(text)}),
        html.escape,
        lambda text: textwrap.fill(text, 40),
        lambda text: textwrap.indent(text, "> ", lambda _: True),
        lambda text: "\n".join(f"{number:>6}→{line}" for number, line in enumerate(text.split("\n"), 1)),
    ],
)
def test_text_is_traced_however_it_travelled(project, transport):
    project.write("rules.md", RULES)
    record(project, chat(system(f"Intro.\n{transport(RULES)}\nOutro."), user("hi")))
    assert lines_sent(project, "rules.md") == ALL_LINES
    verdict = ask(project, "it's < 3 minutes old, and say so")
    assert (verdict.verdict, verdict.source) == ("sent", place(project, "rules.md", 4))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_as_people_save_them(project, encoding, newline):
    text = RULES.replace("Don't", "Don’t")
    project.write("rules.md", text.replace("\n", newline).encode(encoding))
    record(project, chat(system(text), user("hi")))
    assert lines_sent(project, "rules.md") == ALL_LINES
    assert ask(project, "Don't trust").source == place(project, "rules.md", 4)


@pytest.mark.parametrize(
    ("text", "asked", "line"),
    [
        ("# 规则\n回答时请使用简体中文，\n并且保持简短。\n不要编造水深数据。\n", "简体中文，并且保持简短", 2),
        ("请用中文。\n", "请用中文。", 1),
        (
            "# قانون\nهمیشه کوتاه پاسخ بده.\nعمق را به متر می\u200cگوییم و حدس نمی\u200cزنیم.\n",
            "عمق را به متر می\u200cگوییم",
            3,
        ),
    ],
)
@pytest.mark.parametrize("transport", [str, json.dumps])
def test_other_scripts(project, text, asked, line, transport):
    project.write("rules.md", text)
    record(project, chat(system(f"Intro.\n{transport(text)}"), user("hi")))
    assert lines_sent(project, "rules.md") == list(range(1, text.count("\n") + 1))
    assert ask(project, asked).source == place(project, "rules.md", line)


@pytest.mark.parametrize(
    "other", ["Wake the skipper if the wind passes 35 knots.", "Do not wake the skipper if the wind passes 25 knots."]
)
def test_a_line_that_differs_in_meaning_did_not_arrive(project, other):
    line = "Wake the skipper if the wind passes 25 knots."
    project.write("rules.md", RULES)
    record(project, chat(system(RULES.replace(line, other)), user("hi")))
    assert {1, 3, 4} & set(lines_sent(project, "rules.md")) == {1, 4}
    assert ask(project, line).verdict == ask(project, file="rules.md", line=3).verdict == "lost"


def test_of_two_sources_the_longer_run_wins_and_the_other_is_listed(project):
    project.write("a.md", "Log every sail change in the book.\nWake the skipper if the wind passes 25 knots.\n")
    project.write("rules.md", RULES)
    record(project, chat(system(RULES), user("hi")))
    verdict = ask(project, "Wake the skipper if the wind passes 25 knots.")
    assert verdict.source == place(project, "rules.md", 3)
    assert "a.md:2" in verdict.evidence[0]
    assert ask(project, file="a.md").verdict == "lost"


@pytest.mark.parametrize("named", ["a.md", "b.md"])
def test_a_path_on_the_wire_settles_a_tie(project, named):
    project.write("a.md", RULES)
    project.write("b.md", RULES)
    record(project, chat(system(f"From {project.path(named)}:\n{RULES}"), user("hi")))
    [span] = [span for span, _ in spans(project) if span.path]
    assert span.path == str(project.path(named))
    assert len(span.also) == 1


def test_a_filled_template_is_its_line_and_the_value_is_the_profiles(project):
    project.write(
        "agent.py",
        'NAME = 1\nPROMPT = (\n    "You answer the phone. "\n    f"{caller} owns the {boat}, so greet them."\n)\n',
    )
    project.write("profile.yaml", "boat: green tandem\ncaller: Sam\n")
    record(project, chat(system("You answer the phone. Sam owns the green tandem, so greet them."), user("hi")))
    assert ask(project, "Sam owns the green tandem").source == place(project, "agent.py", 4)
    assert ask(project, "green tandem").source == place(project, "profile.yaml", 1)
    assert ask(project, "Sam").source == place(project, "profile.yaml", 2)
    assert ask(project, file="agent.py", line=4).verdict == "sent"
    assert ask(project, "Kim owns the green tandem, so greet them.").verdict == "lost"


def test_a_file_spliced_into_a_sentence(project):
    project.write("frame.md", "Above all, remember this: {rule} That is the whole of the law.\n")
    project.write("rule.md", "Keep one hand for the ship and one for yourself.\n")
    sent = "Above all, remember this: Keep one hand for the ship and one for yourself. That is the whole of the law."
    record(project, chat(system(sent), user("hi")))
    assert [span.path.rpartition("/")[2] for span, _ in spans(project) if span.path] == [
        "frame.md",
        "rule.md",
        "frame.md",
    ]


def test_common_words_are_not_blamed_on_a_file(project):
    project.write("notes.md", "# Tools\n\nUse the tool\n\nA long line about something else entirely.\n")
    record(project, chat(system("# Tools\nUse the tool that fits the job best."), user("hi")))
    assert lines_sent(project, "notes.md") == []


def test_a_large_project_is_sieved_without_losing_what_arrived(project):
    for number in range(60):
        project.write(f"docs/{number}.md", "".join(f"Note {number}-{line} is about rope.\n" for line in range(200)))
    project.write("z/rules.md", RULES * 200)
    project.write("z/zh.md", "".join(f"第{number}条：回答时请使用简体中文\n" for number in range(2000)))
    record(
        project,
        chat(system(RULES), called("read"), returned("第7条：回答时请使用简体中文\n第8条：回答时请使用简体中文")),
    )
    assert len(lines_sent(project, "z/rules.md")) == 7
    assert lines_sent(project, "z/zh.md") == [8, 9]


def test_repetitive_text_is_traced(project):
    project.write("rules.md", "Say it again and again.\n" * 20_000)
    record(project, chat(system("Say it again and again.\n" * 30_000), user("hi")))
    assert len(lines_sent(project, "rules.md")) == 20_000


fragments = st.sampled_from(
    [*RULES.split("\n"), "\n", " ", "{name}", "**", "\\n", "> ", "船", "[...truncated]", "---\n"]
)


@settings(max_examples=40)
@given(
    st.lists(fragments, max_size=12).map("".join), st.lists(fragments, max_size=12).map("".join), st.text(max_size=3)
)
def test_spans_tile_every_block(tmp_path_factory, written, extra, value):
    project = Project(tmp_path_factory.mktemp("tiles"))
    project.write("rules.md", written)
    sent = extra + written.replace("{name}", value) + extra
    record(project, chat(system(sent), user("hi")))
    found = spans(project)
    assert "".join(text for _, text in found) == sent + "hi"
    assert all(1 <= span.line <= span.end_line <= written.count("\n") + 1 for span, _ in found if span.path)


def test_a_sentence_that_an_import_was_spliced_into(project):
    project.write("rules.md", line := "Follow the rules in @style.md whenever you write any code.")
    project.write("style.md", "Function names start with a verb.\n")
    spliced = line.replace(".md", ".md\n<import>\nFunction names start with a verb.\n</import>\n")
    record(project, chat(system(spliced), user("hi")))
    assert lines_sent(project, "rules.md") == lines_sent(project, "style.md") == [1]
    assert ask(project, line).verdict == "sent"


def test_a_line_that_holds_a_key_is_traced_though_the_key_is_masked(project):
    project.write("rules.md", line := f"Call the tide service with sk-{'a1B2' * 8} as the key.")
    record(project, chat(system(line), user("hi")))
    verdict = ask(project, line)
    assert (verdict.verdict, verdict.source, verdict.warnings) == ("sent", place(project, "rules.md", 1), ())
