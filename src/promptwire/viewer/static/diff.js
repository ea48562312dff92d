// Two requests compared by source and line.

import { isLive, load } from "./data.js";
import { h, paged } from "./dom.js";
import { fileHref, go, href } from "./routes.js";
import { lineRange, pathLabel, plural, prose, slicer, textLine } from "./text.js";
import { causeTone, facts, fixLine, heading, recordTitle, swatch, tag } from "./widgets.js";

const SIGNS = { left: "−", changed: "~", entered: "+", moved: "↕" };
const TONES = { left: "lost", changed: "warn", entered: "good", moved: "new" };

function marked(text, marks) {
  const slice = slicer(text);
  const parts = marks.map(([start, end], index) => [
    slice(marks[index - 1]?.[1] ?? 0, start),
    h("mark", slice(start, end)),
  ]);
  return [parts, slice(marks.at(-1)?.[1] ?? 0)];
}

const signed = (kind, content) => h(`div.signed.${kind}`, h("span.sign", SIGNS[kind]), textLine(content));

function speaker({ role, old_role, name }) {
  return [old_role && `${old_role} → `, role, name && [" ", h("code", name)]];
}

function changeNode(change) {
  const { kind, path, line, end_line, origin } = change;
  const address = path && fileHref(change.lines_in, path, line);
  const source = path ? h("a", { href: address }, pathLabel(path, `:${lineRange(line, end_line)}`)) : h("span", origin);
  const cause = change.cause && tag(change.cause, causeTone(change.cause));
  const header = h(
    "header",
    tag(kind, TONES[kind]),
    swatch(path ?? origin),
    source,
    cause,
    h("span.role", speaker(change)),
  );
  const body =
    change.old_text == null
      ? paged(change.text.split("\n"), kind === "moved" ? 1 : 6, (text) => signed(kind, text), "lines")
      : [
          signed("left", marked(change.old_text, change.old_marks)),
          signed("entered", marked(change.text, change.marks)),
        ];
  return h("section.change", header, body, fixLine(change.fix));
}

function messageNode(change) {
  const text = h("span.said", { dir: "auto" }, change.text.slice(0, 400) || "Left out of this export.");
  return h("div.message", tag(change.kind, TONES[change.kind]), h("span.role", speaker(change)), text);
}

function summary(changes) {
  const own = changes.filter((change) => change.path && change.role !== "assistant");
  const counts = Object.keys(SIGNS).flatMap((kind) => {
    const lines = own.filter((change) => change.kind === kind).flatMap((change) => change.text.split("\n"));
    return lines.length ? [`${plural(lines.length, "line")} ${kind}`] : [];
  });
  if (counts.length) return `From your files: ${counts.join(", ")}.`;
  return changes.length ? "Nothing from your files changed." : "The model was given the same words in both.";
}

export function changesNode({ diff, after }) {
  if (!diff) return h("p.hint", `Request ${after.id} has no earlier request of its agent here to compare with.`);
  const isBrief = (change) => change.origin === "conversation" || !change.text;
  const messages = diff.changes.filter(isBrief);
  const same = [
    [diff.unchanged_messages, "message"],
    [diff.unchanged_blocks - diff.unchanged_messages, "prompt block"],
  ].flatMap(([count, noun]) => (count ? [plural(count, noun)] : []));
  return h(
    "div.changes",
    h("p.lead", summary(diff.changes)),
    diff.notes.map((note) => h("p.hint", prose(`Note: ${note}.`))),
    paged(
      diff.changes.filter((change) => !isBrief(change)),
      30,
      changeNode,
      "changes",
    ),
    (messages.length > 0 || same.length > 0) &&
      h(
        "section.change",
        paged(messages, 10, messageNode, "messages"),
        same.length > 0 && h("div.message.same", tag("same"), h("span.role", same.join(" and "))),
      ),
  );
}

export async function diffView(id, options) {
  const answer = await load("diff", { id, from: options.from });
  const { before, after } = answer;
  const choose = ({ target }) => go(href("diff", id, { from: target.value }));
  const other = isLive
    ? h("input.other", {
        type: "number",
        min: 1,
        value: before?.id,
        "aria-label": "Compare with request",
        onchange: choose,
      })
    : before?.id.toString();
  const about = facts(`Request ${id}`, other && ["compared with ", other], before && h("bdi", recordTitle(before)));
  return { node: h("div.page", heading(recordTitle(after), about), changesNode(answer)) };
}
