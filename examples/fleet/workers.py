"""Four workers answer calls, and trace them with the OpenTelemetry SDK. One caller in ten is not told of the recording.

    pip install 'promptwire[fleet]' opentelemetry-sdk opentelemetry-exporter-otlp-proto-common
    python workers.py traces
    promptwire test --recorded --from traces

With --no-content, the spans hold no prompt text, and the answer is the same.
"""

import json
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from google.protobuf.json_format import MessageToDict
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor, SpanExporter, SpanExportResult

import promptwire

HERE = Path(__file__).parent
WORKERS, CALLS_EACH, CALLERS = 4, 100, 50


class FileExporter(SpanExporter):
    """Writes what the Collector's file exporter would."""

    def __init__(self, path):
        self.path = path

    def export(self, spans):
        with self.path.open("a") as stream:
            print(json.dumps(MessageToDict(encode_spans(spans))), file=stream)
        return SpanExportResult.SUCCESS


def prompt_for(caller):
    """A long history uses up the budget that it shares with the disclosure."""
    history = HERE / "prompts" / ("long-history.md" if caller % 10 == 0 else "short-history.md")
    shared = promptwire.files(history, HERE / "prompts/disclosure.md", max_chars=210)
    return promptwire.Prompt(promptwire.file(HERE / "prompts/system.md"), shared)


def work(worker, folder, with_content):
    warnings.simplefilter("ignore")  # the library warns of each cut, in a log that nobody reads
    provider = TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(FileExporter(folder / f"worker-{worker}.jsonl")))
    tracer = provider.get_tracer("clinic")
    for call in range(CALLS_EACH):
        caller = (worker * CALLS_EACH + call) % CALLERS
        with tracer.start_as_current_span("answer a call"):
            system = prompt_for(caller).render().system
            about = {"gen_ai.operation.name": "chat", "gen_ai.request.model": "gpt-4.1", "user.id": f"caller-{caller}"}
            if with_content:
                asked = [{"role": "user", "parts": [{"type": "text", "content": f"Is slot {call} free?"}]}]
                about["gen_ai.system_instructions"] = json.dumps([{"type": "text", "content": system}])
                about["gen_ai.input.messages"] = json.dumps(asked)
            tracer.start_span("chat gpt-4.1", attributes=about).end()  # a model client's instrumentation does this


if __name__ == "__main__":
    traces = Path(sys.argv[1])
    traces.mkdir(exist_ok=True)
    with ProcessPoolExecutor(WORKERS) as pool:
        for job in [pool.submit(work, worker, traces, "--no-content" not in sys.argv) for worker in range(WORKERS)]:
            job.result()
