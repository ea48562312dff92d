// Paste a sentence and get `why`, drawn as the stages on its way to the model.

import { load } from "./data.js";
import { h, icon } from "./dom.js";
import { fileHref, go, href } from "./routes.js";
import { pathLabel, prose, short } from "./text.js";
import { facts, fixLine, heading, recordTitle, tag } from "./widgets.js";

const STAGES = {
  source: "Written",
  deploy: "Deployed",
  load: "Loaded",
  assemble: "Assembled",
  route: "Routed",
  sent: "Sent",
};
const OUTCOMES = { sent: "Sent", partial: "Partly sent", lost: "Not sent", unknown: "Unknown" };
const BASES = {
  proven: "proven by running the agent again",
  observed: "seen in the record",
  inferred: "inferred from the harness's rules; `why --prove` can test it",
};
const STATES = {
  ok: ["check", "ok"],
  lost: ["close", "lost here"],
  unknown: ["help", "unknown"],
  skipped: ["dash", ""],
  unreached: ["dash", "not reached"],
};

/** All six stages. One that the verdict says nothing of is drawn as passed only if the text arrived through it. */
function stagesOf(verdict) {
  const names = Object.keys(STAGES);
  const failing = names.indexOf(verdict.verdict === "sent" ? null : verdict.stage);
  return names.map((stage, index) => {
    const step = verdict.steps.find((each) => each.stage === stage);
    if (index === failing) return { ...step, stage, state: "lost" };
    if (step) return step;
    if (stage === "source" && verdict.source) return { stage, state: "ok", place: verdict.source };
    const isDirect = verdict.source && !verdict.warnings.some((warning) => warning.code === "incidental");
    if (verdict.verdict === "sent" && isDirect && stage !== "deploy") return { stage, state: "ok" };
    if (stage === "sent" && failing < 0)
      return { stage, state: { sent: "ok", lost: "lost" }[verdict.verdict] ?? "unknown" };
    return { stage, state: failing >= 0 && index > failing ? "unreached" : "skipped" };
  });
}

function stageNode({ stage, state }) {
  const [sign, word] = STATES[state];
  return h(`li.${state}`, h("span.dot", icon(sign)), h("b", STAGES[stage]), h("span.state", word));
}

function proofNode({ tried, patch }) {
  const item = ({ change, arrived }) => h("li", tag(arrived ? "arrived" : "absent", arrived ? "" : "lost"), " ", change);
  return h("div.proof", h("ul", tried.map(item)), patch && h("pre", patch));
}

function verdictNode(verdict, id) {
  const stages = stagesOf(verdict);
  const link = (place) =>
    h("a", { href: fileHref(id, place.path, place.line) }, pathLabel(place.path, `:${place.line}`));
  const detail = ({ stage, place, detail = "" }) => {
    const rest = place && detail.startsWith(short(place.path)) ? detail.slice(short(place.path).length) : detail;
    return [h("dt", STAGES[stage]), h("dd", place && link(place), h("span", prose(rest.replace(/^(:\d+)?,? ?/, ""))))];
  };
  const plain = (sentence = "") => sentence.toLowerCase().replace(/\.$/, "");
  const evidence = verdict.evidence.filter((line) => !stages.some((step) => plain(step.detail) === plain(line)));
  const basis = BASES[verdict.basis];
  return h(
    `section.verdict.${verdict.verdict}`,
    { "aria-live": "polite" },
    h(
      "header",
      h("h2", `${OUTCOMES[verdict.verdict]} in request ${id}`),
      verdict.cause && tag(verdict.cause, "lost"),
      h("span.basis", basis),
    ),
    h("ol.stages", stages.map(stageNode)),
    verdict.proof && proofNode(verdict.proof),
    h(
      "dl",
      stages.filter((step) => step.place || step.detail).map(detail),
      evidence.map((line, index) => [h("dt", !index && "Evidence"), h("dd", h("span", prose(line)))]),
      verdict.warnings.map(({ code, message }) => [
        h("dt", "Warning"),
        h("dd", tag(code, "warn"), h("span", prose(message))),
      ]),
    ),
    fixLine(verdict.fix, verdict.verdict === "sent" ? "Next" : "Fix"),
  );
}

export async function askView(id, { text = "" }) {
  const field = h("textarea", {
    rows: 2,
    dir: "auto",
    placeholder: "Paste a sentence from a prompt, or type FILE:LINE",
    "aria-label": "Sentence",
    onkeydown: (event) => event.key === "Enter" && !event.shiftKey && !event.isComposing && submit(event),
  });
  field.value = text;

  function submit(event) {
    event.preventDefault();
    go(href("ask", id, { text: field.value.trim().toWellFormed() }));
  }

  const asked = text.trim() && load("why", { id, text });
  const answer = asked
    ? await asked.then(
        (verdict) => verdictNode(verdict, id),
        (error) => h("p.alert.warn", prose(`${error.message}; ${error.fix}.`)),
      )
    : h(
        "p.hint",
        "An instruction is written, deployed, loaded, assembled, routed and sent. This names the first stage that lost it.",
      );
  const [record] = (await load("requests", { before: id + 1, limit: 1 })).records;
  const about = facts(`Request ${id}`, record?.id === id && h("bdi", recordTitle(record)));
  const form = h("form.question", { onsubmit: submit }, field, h("button.primary", "Ask"));
  if (!text) requestAnimationFrame(() => field.focus());
  return { node: h("div.page.ask", heading("Did it reach the model?", about), form, answer) };
}
