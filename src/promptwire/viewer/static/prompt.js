// The prompt in the order sent, each stretch tinted by its source.

import { expander, h, paged } from "./dom.js";
import { fileHref } from "./routes.js";
import { lineRange, number, plural, short, slicer, textLine } from "./text.js";
import { tag, tint } from "./widgets.js";

const RECENT_MESSAGES = 4;
const SHORT_STRETCHES = 12;
const OPEN_MESSAGES = 20;
const OPEN_TOOLS = 6;
const SHOWN = { file: [40, 6000], harness: [3, 320], conversation: [14, 1800] }; // lines, characters

const sourceOf = (span) => span.path ?? span.origin;

/** The block's lines, each a list of parts. A part knows its file's line when the span kept its line breaks. */
function linesOf(block) {
  const [slice, lines] = [slicer(block.text), [[]]];
  for (const span of block.spans) {
    const texts = slice(span.start, span.end).split(/\r?\n/);
    const first = texts.findIndex((text) => text.trim());
    const exact = texts.findLastIndex((text) => text.trim()) - first === span.end_line - span.line;
    texts.forEach((text, index) => {
      const line = exact ? Math.max(span.line, Math.min(span.line + index - first, span.end_line)) : span.line;
      if (index) lines.push([]);
      if (text) lines.at(-1).push({ span, text, line, last: exact ? line : span.end_line });
    });
  }
  return lines;
}

/** The source with the most text on a line; a file's template owns the values filled into it. */
function owner(parts, previous) {
  const sizes = new Map();
  for (const { span, text } of parts) {
    const isWords = span.path && /[\p{L}\p{N}]/u.test(text);
    const weight = isWords ? (span.path === previous ? 1e6 : 1e3) : 1;
    if (text.trim()) sizes.set(sourceOf(span), (sizes.get(sourceOf(span)) ?? 0) + text.length * weight);
  }
  return [...sizes].sort((a, b) => b[1] - a[1])[0]?.[0] ?? previous;
}

function stretchesOf(block) {
  const stretches = [];
  for (const parts of linesOf(block)) {
    const source = owner(parts, stretches.at(-1)?.source);
    if (source && source !== stretches.at(-1)?.source) stretches.push({ source, lines: [] });
    stretches.at(-1)?.lines.push(parts);
  }
  for (const { lines } of stretches) while (!lines.at(-1).some((part) => part.text.trim())) lines.pop();
  return stretches;
}

function partNode({ span, text, line, last }, source) {
  if (!span.path) return source === span.origin ? text : h("span.unsourced", { title: span.origin }, text);
  const notes = [
    span.via && `read from ${short(span.via.path)}`,
    ...span.also.map((place) => `also in ${short(place.path)}`),
  ];
  const title = [`${short(span.path)}:${lineRange(line, last)}`, ...notes.filter(Boolean)].join("\n");
  const attributes = { ...tint(span.path), title, "data-path": span.path, "data-line": line, "data-last": last };
  if (span.path === source) return h("span.part", attributes, text);
  return [text.trim() && h("span.part.inset", attributes, text.trimEnd()), text.slice(text.trimEnd().length)];
}

/** The start of a long stretch, and the rest on request. */
function shortened(lines, [mostLines, mostCharacters], source) {
  const draw = (parts) => textLine(parts.map((part) => partNode(part, source)));
  let [count, size] = [0, 0];
  while (count < Math.min(lines.length, mostLines) && size < mostCharacters) {
    size += lines[count++].reduce((sum, part) => sum + part.text.length, 0);
  }
  const rest = lines.slice(count);
  if (rest.length < 3 && size < 3 * mostCharacters) return lines.map(draw);
  const head = h("div.clipped", { style: { "--lines": mostLines } }, lines.slice(0, count).map(draw));
  const all = () => {
    head.classList.remove("clipped");
    return paged(rest, 2000, draw, "lines");
  };
  return [
    head,
    holding(
      expander(rest.length ? plural(rest.length, "more line") : "Show all", all),
      lines.flat().map((part) => part.span),
    ),
  ];
}

// What each folded part of the prompt holds, so that a line of a file can be found inside it.
const folded = new WeakMap();

function holding(button, spans) {
  folded.set(button, spans);
  return button;
}

function stretchNode({ source, lines }, id) {
  const own = lines.flat().filter((part) => part.span.path === source);
  const [first, last] = [
    own.reduce((least, part) => Math.min(least, part.line), Infinity),
    own.reduce((most, part) => Math.max(most, part.last), 0),
  ];
  const label = own.length
    ? h(
        "a.label",
        { href: fileHref(id, source, first), title: short(source) },
        h("bdi", { dir: "ltr" }, short(source)),
        h("span", lineRange(first, last)),
      )
    : h("span.label", source);
  const origin = own.length ? "file" : source;
  const body = h("div.body", shortened(lines, SHOWN[origin], source));
  const size = (parts) => parts.reduce((sum, part) => sum + part.text.length, 0);
  // Inside a long line of something else, such as JSON, only the file's own words are tinted.
  const isMinority = own.length > 0 && size(lines.flat().filter((part) => !part.span.path)) > size(own) + 40;
  return h(
    `div.stretch.${origin}${isMinority ? ".minority" : ""}`,
    tint(source),
    origin !== "conversation" && label,
    body,
  );
}

/** A list of hundreds of skills would otherwise bury what follows it. */
function stretchNodes(stretches, id) {
  const draw = (stretch) => stretchNode(stretch, id);
  const isListed = (stretch, index) =>
    stretch.lines.length < 3 && index >= SHORT_STRETCHES && index < stretches.length - 1;
  return runsOf(stretches, isListed).map(({ key, items }) => {
    if (!key || items.length < SHORT_STRETCHES) return items.map(draw);
    const spans = items.flatMap((stretch) => stretch.lines.flat().map((part) => part.span));
    const files = new Set(spans.map((span) => span.path).filter(Boolean));
    return holding(
      expander(`Lines from ${plural(files.size, "more file")}`, () => items.map(draw)),
      spans,
    );
  });
}

/** Neighbouring items with the same key. */
function runsOf(items, keyOf) {
  const runs = [];
  items.forEach((item, index) => {
    const key = keyOf(item, index);
    if (!runs.length || runs.at(-1).key !== key) runs.push({ key, items: [] });
    runs.at(-1).items.push(item);
  });
  return runs;
}

function blockTitle(block) {
  const verb = { "tool-call": "calls", "tool-result": "result", reasoning: "reasoning", media: "attachment" }[
    block.kind
  ];
  return [h("b", block.role), verb && h("span", verb), block.name && h("code", block.name)];
}

function blockNode(block, index, request) {
  const stretches = block.hidden
    ? h("p.hidden", "Left out of this export.")
    : stretchNodes(stretchesOf(block), request.record.id);
  const header = h(
    "header",
    block.kind === "tool-definition" ? [h("b", "tool"), h("code", block.name)] : blockTitle(block),
    request.fresh.includes(index) && tag(block.role === "system" && !index ? "changed" : "new", "new"),
    block.held && tag("held by the server"),
    block.deferred && tag("deferred"),
    block.cache_seconds > 0 && tag("cache mark"),
    h("span.size", number(block.tokens)),
  );
  return h(
    "section.block",
    { "data-block": index, "data-kind": block.kind, "aria-label": block.role },
    header,
    stretches,
  );
}

function replyNode(reply, standIn) {
  const calls = reply.calls.map((call) => h("div.text", h("code", call.name), " ", call.arguments));
  const lines = paged((reply.text || reply.error).split("\n").filter(Boolean), 14, (line) => textLine(line), "lines");
  const header = h("header", h("b", "reply"), standIn && tag("stand-in"), reply.error && tag("error", "lost"));
  return h("section.block.reply", header, h("div.stretch.conversation", h("div.body", lines, calls)));
}

/** Runs of tools, and of messages that earlier requests held too, fold to one row each. */
function groupsOf({ blocks, fresh, opens_at }) {
  const isFresh = new Set(fresh);
  return runsOf([...blocks.keys()], (index) => {
    const { role, spans } = blocks[index];
    if (role === "tools") return "tool";
    if (role === "system" || role === "developer" || index >= blocks.length - RECENT_MESSAGES) return null;
    const isOpening = index >= opens_at && index < opens_at + OPEN_MESSAGES && isFresh.has(index);
    // Some harnesses send their instruction files in the first user messages.
    const instructs = role === "user" && index < 100 && spans.some((span) => span.path);
    return isOpening || instructs ? null : "earlier message";
  });
}

export function promptNode(request) {
  const draw = (index) => blockNode(request.blocks[index], index, request);
  const groups = groupsOf(request).map(({ key: fold, items: indexes }) => {
    const blocks = indexes.map((index) => request.blocks[index]);
    const isFewOwnTools = fold === "tool" && blocks.length <= OPEN_TOOLS && indexes.includes(request.opens_at);
    if (!fold || isFewOwnTools || (fold !== "tool" && blocks.length < 3)) return indexes.map(draw);
    const names = fold === "tool" && h("code", blocks.map((block) => block.name).join(", "));
    const size = h("span.size", number(blocks.reduce((sum, block) => sum + block.tokens, 0)));
    const button = expander([h("b", plural(blocks.length, fold)), names, size], () => indexes.map(draw));
    button.classList.add("folded");
    return holding(
      button,
      blocks.flatMap((block) => block.spans),
    );
  });
  const reply = request.reply && replyNode(request.reply, request.record.stand_in);
  return h("div.prompt", { tabindex: 0, role: "region", "aria-label": "Prompt" }, groups, reply);
}

/** The parts of the prompt that came from this line of a file, unfolding whatever hides them. */
export function partsFrom(prompt, path, line) {
  const covers = (span) => span.path === path && span.line <= line && line <= span.end_line;
  for (;;) {
    const parts = [...prompt.querySelectorAll(".part")].filter(({ dataset }) =>
      covers({ path: dataset.path, line: +dataset.line, end_line: +dataset.last }),
    );
    const button = [...prompt.querySelectorAll(".expander")].find((each) => folded.get(each)?.some(covers));
    if (parts.length || !button) return parts;
    button.click();
  }
}
