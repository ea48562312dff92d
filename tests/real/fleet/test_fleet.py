import base64
import json
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from promptwire.fleet.kinds import SAMPLE
from promptwire.model import span_marks
from tests.support.spans import call, commit, export

RULE = "Tell each caller that this call is recorded."
OPENING = "You answer the phone for a dental clinic."
CONFIG = '[[test]]\nname = "disclosure"\nsent = [{ file = "prompts/rule.md" }]\n'
EXAMPLE = Path(__file__).parents[3] / "examples/fleet"


def counts(report):
    return {
        (Path(file["path"]).name, row["line"]): (row["sent"], row["of"])
        for file in report["files"]
        for row in file["lines"]
    }


def test_the_engine_and_the_store_count_ten_thousand_traces_alike(project):
    lines = [OPENING, "The caller is {{ name }}, and it is {{ clock }} now.", 'Say "bitte warten" — 请稍等 — on hold.']
    lines += ["Use emoji in text messages.", "Offer the earliest free appointment, and then the one after it."]
    chance, traces = random.Random(3), ""
    for release, text in enumerate(["\n".join(lines), "\n".join([*lines[:2], RULE, *lines[3:]])]):
        project.write("prompts/system.md", text + "\n")
        served, calls = commit(project), []
        for number in range(5_000):
            system = text.replace("{{ name }}", f"Caller {number}").replace(
                "{{ clock }}", f"{number // 60}:{number % 60}"
            )
            system = system.replace("Use emoji", "Never Use emoji") if chance.random() < 0.004 else system
            system = system[: chance.randrange(60, len(system))] if chance.random() < 0.1 else system
            calls.append(call(system, number))
            if chance.random() < 0.02:  # the tracer's own cut
                calls[-1]["gen_ai.system_instructions"] = calls[-1]["gen_ai.system_instructions"][:60]
        traces += export(calls, time.time() - 3600, served, release * 5_000)
    folder = project.write("~/traces/all [1].json", traces).parent
    engine = project.ask("coverage", "--from", folder, "--by", "user")
    project.promptwire("import", folder / "all [1].json", check=True, timeout=280)
    store = project.ask("coverage", "--by", "user")
    assert counts(engine) == counts(store)
    assert {each["name"]: counts(each) for each in engine["groups"]} == {e["name"]: counts(e) for e in store["groups"]}
    assert (
        engine["requests"] == 10_000
        and 4_000 < counts(store)["system.md", 3][0] < counts(store)["system.md", 3][1] < 5_000
    )


@pytest.mark.parametrize("flags", [[], ["--no-content"]])
def test_the_example_finds_the_rule_the_callers_and_the_cause(project, flags):
    shutil.copytree(EXAMPLE, project.root, dirs_exist_ok=True)
    commit(project)
    project.call(sys.executable, "workers.py", folder := project.path("~/traces"), *flags, check=True)
    assert ("is recorded" in (folder / "worker-0.jsonl").read_text()) == (not flags)
    project.promptwire("import", *folder.iterdir(), check=True)
    for source in (["--from", folder], []):
        (test,) = project.ask("test", "--recorded", *source)["tests"]
        assert (test["passed"], test["reach"]["lost"], test["reach"]["of"]) == (False, 40, 400)
        users = {each["name"] for each in test["reach"]["gatherings"] if each["by"] == "user"}
        assert users == {f"caller-{number}" for number in range(0, 50, 10)}
        assert test["failures"][0]["why"]["cause"] == "starved"


def test_a_span_alone_tells_that_a_mode_was_overwritten(project):
    project.write("prompts/rule.md", RULE + "\n")
    shutil.copy(EXAMPLE / "workers.py", project.root)
    program = """
import pathlib, promptwire, workers
provider = workers.TracerProvider()
provider.add_span_processor(workers.SimpleSpanProcessor(workers.FileExporter(pathlib.Path("../span.json"))))
with provider.get_tracer("t").start_as_current_span("chat", attributes={"gen_ai.operation.name": "chat"}):
    prompt = promptwire.Prompt("Hello.").mode(promptwire.file("prompts/rule.md"))
    promptwire.checkpoint("spec", prompt.mode("Sell.").render())
"""
    project.env["PROMPTWIRE_RELEASE"] = commit(project)
    project.call(sys.executable, "-c", program, check=True)
    text = project.path("~/span.json").read_text()
    assert "promptwire.checkpoint.spec" in text and project.env["PROMPTWIRE_RELEASE"] in text and "Sell" not in text
    project.promptwire("import", project.path("~/span.json"), check=True)
    assert project.ask("why", "prompts/rule.md:1")["cause"] == "overwritten"


STRINGS = "Map(LowCardinality(String), String)"
CALLS = [call(f"{OPENING}\nIt is second {n}.\n" + RULE * bool(n % 10), n) for n in range(100)]


def langfuse_input(attributes):
    system = json.loads(attributes["gen_ai.system_instructions"])[0]["content"]
    return json.dumps({"messages": [{"role": "system", "content": system}, {"role": "user", "content": "Hello"}]})


TABLES = {
    "otel.otel_traces": (
        f"Timestamp DateTime64(9), TraceId String, SpanId String, ParentSpanId String, SpanAttributes {STRINGS}, "
        f"ResourceAttributes {STRINGS}",
        lambda trace, now, each: {"Timestamp": now, "TraceId": trace, "SpanAttributes": each},
    ),
    "signoz_traces.signoz_index_v3": (
        f"timestamp DateTime64(9), trace_id FixedString(32), span_id String, parent_span_id String, attributes_string "
        f"{STRINGS}, attributes_number Map(LowCardinality(String), Float64), resources_string {STRINGS}",
        lambda trace, now, each: {"timestamp": now, "trace_id": trace, "attributes_string": each},
    ),
    "langfuse.events_full": (
        "start_time DateTime64(6), trace_id String, span_id String, parent_span_id String, type String, "
        "release String, user_id String, session_id String, provided_model_name String, input String, "
        "is_deleted UInt8, provided_usage_details Map(LowCardinality(String), UInt64)",
        lambda trace, now, each: (
            {"start_time": now, "trace_id": trace, "type": "GENERATION"}
            | {"user_id": each["user.id"], "input": langfuse_input(each)}
        ),
    ),
}


def filled(project, clickhouse, name):
    project.write("prompts/rule.md", RULE + "\n")
    project.write("promptwire.toml", CONFIG + "[[test]]\nname = 'text'\nabsent = [\"x'); DROP TABLE y; {z} \\\\\"]\n")
    commit(project)
    (columns, row), now = TABLES[name], time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(time.time() + 60))
    clickhouse.table(name, columns, [row(f"{n:032x}", now, each) for n, each in enumerate(CALLS)])


@pytest.mark.parametrize("name", TABLES)
def test_each_products_table_on_a_server_and_as_parquet(project, clickhouse, name):
    filled(project, clickhouse, name)
    parquet = project.write("~/lake/.keep", "").with_name("spans.parquet")
    clickhouse.session.query(f"INSERT INTO FUNCTION file('{parquet}', Parquet) SELECT * FROM {name}")
    project.env["CLICKHOUSE_PASSWORD"] = "tide-table-7"
    for place in (clickhouse.url, parquet.parent):
        rule, absent = project.ask("test", "--recorded", "--from", place, "--by", "user", "--since", "1d")["tests"]
        assert rule["reach"]["gatherings"] == [{"by": "user", "name": "u0", "lost": 10, "of": 10, "names": 1}]
        assert (rule["reach"]["of"], absent["passed"]) == (100, True)
    ours = [entry for entry in clickhouse.log if "pw_strings" in entry[0]]
    login = "Basic " + base64.b64encode(b"reader:tide-table-7").decode()
    assert ours and all(fields["readonly"] == "2" and "DROP" not in sql and who == login for sql, fields, who in ours)
    assert project.ask("import", "--from", clickhouse.url, "--trace", rule["reach"]["trace"])["added"] == [1]
    assert project.ask("why", RULE)["verdict"] == "lost"


def test_errors_name_the_cause(project, clickhouse):
    filled(project, clickhouse, "otel.otel_traces")
    clickhouse.fault = "Code: 241. DB::Exception: too much. (MEMORY_LIMIT_EXCEEDED)"
    for place, words in {
        clickhouse.url: "MEMORY_LIMIT_EXCEEDED; ask about less",
        clickhouse.url + "/otel/spans": "no table of spans at otel/spans",
        clickhouse.url + "/langfuse/events_core": "events_full",
        clickhouse.url.replace("reader", "reader:hunter2"): "CLICKHOUSE_PASSWORD",
        project.write("~/bad/x.json", "{not json").parent: "OTLP JSON",
        project.path("~/nowhere"): "holds no .json",
    }.items():
        done = project.promptwire("coverage", "--from", place)
        assert done.returncode == 2 and words in done.stderr and "hunter2" not in done.stderr, done.stderr


@pytest.mark.parametrize("first", ["It is minute {}.", "Grüß Gott."])
def test_a_passage_that_most_prompts_share_hides_no_change_in_the_others(project, first):
    lines = [f"Rule {number} is to rinse the {number * 7} mirrors in room {number * 3}." for number in range(30)]
    project.write("prompts/system.md", "\n".join(lines) + "\n")
    commit(project)
    forms = [lines] * 200 + [lines[:12] + lines[13:]] * 3 + [[*lines[:20], f"Never {lines[20]}", *lines[21:]]] * 2
    calls = [call("\n".join([first.format(n), *form, f"Caller {n}."]), n) for n, form in enumerate(forms)]
    folder = project.write("~/traces/all.json", export(calls, time.time() + 60)).parent
    sent = {line: count for (_, line), (count, _) in counts(project.ask("coverage", "--from", folder)).items()}
    assert sent == dict.fromkeys(range(1, 31), 205) | {13: 202, 21: 203}


def test_spans_past_the_sample_may_have_other_attributes_and_a_receipt_on_their_parent(project, clickhouse):
    rule = project.write("prompts/rule.md", RULE + "\n")
    project.write("promptwire.toml", CONFIG)
    commit(project)
    (columns, row), now = TABLES["otel.otel_traces"], time.time() + 60
    numbered = {"openinference.span.kind": "LLM", "llm.input_messages.0.message.role": "system"}
    late = [numbered | {"llm.input_messages.0.message.content": f"{OPENING}\n{RULE * n}"} for n in (0, 1, 1)]
    receipt = json.dumps([["starved", "rule.md", span_marks.checksum(rule.read_text()), 1, 1]])
    spans = [*[call(f"{OPENING}\n{RULE}", 1)] * (SAMPLE + 100), *late]
    rows = [row(f"{n:032x}", int(now), each) for n, each in enumerate(spans)]
    rows.append(row("f" * 32, int(now), {"promptwire.receipt": receipt}) | {"SpanId": "above"})
    rows.append(row("f" * 32, int(now), {"gen_ai.operation.name": "chat"}) | {"ParentSpanId": "above"})
    clickhouse.table("otel.otel_traces", columns.replace("DateTime64(9)", "DateTime"), rows)
    (test,) = project.ask("test", "--recorded", "--from", clickhouse.url)["tests"]
    assert (test["reach"]["lost"], test["reach"]["of"]) == (2, SAMPLE + 104)


def test_ctrl_c_hangs_up_on_a_long_query_which_the_server_is_told_to_cancel(project, clickhouse):
    filled(project, clickhouse, "otel.otel_traces")
    clickhouse.stalls = True
    command = ["promptwire", "coverage", "--from", clickhouse.url]
    with subprocess.Popen(command, cwd=project.root, env=project.env, stderr=subprocess.PIPE) as process:
        assert clickhouse.stalled.wait(60)
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate(timeout=10)[1]
    assert process.returncode == 130 and clickhouse.hung_up.wait(10)
    assert clickhouse.log[-1][1]["cancel_http_readonly_queries_on_client_close"] == "1"


def test_a_distributed_table(project, clickhouse):
    filled(project, clickhouse, "otel.otel_traces")
    parent = f"'{0:032x}', 'above', '', map('promptwire.receipt', '[]'), map()"  # so that spans are joined too
    clickhouse.session.query(f"INSERT INTO otel.otel_traces VALUES (now(), {parent})")
    clickhouse.session.query("CREATE TABLE otel.all AS otel.otel_traces ENGINE = Distributed(two, otel, otel_traces)")
    place = f"{clickhouse.url}/otel/all"
    rule, _ = project.ask("test", "--recorded", "--from", place, "--by", "user")["tests"]
    assert rule["reach"]["gatherings"] == [{"by": "user", "name": "u0", "lost": 20, "of": 20, "names": 1}]
    assert len(project.ask("coverage", "--from", place, "--by", "user")["groups"]) == 10
    assert project.ask("import", "--from", place, "--trace", rule["reach"]["trace"])["added"] == [1]
    assert any("GLOBAL ANY LEFT JOIN" in sql for sql, _, _ in clickhouse.log)
