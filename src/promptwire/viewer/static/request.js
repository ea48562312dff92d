// One request: a bar of tokens by source, the prompt, and beside it a file or the list of files.

import { Refusal, load } from "./data.js";
import { h, icon, paged, put, reveal } from "./dom.js";
import { fileNode } from "./file.js";
import { partsFrom, promptNode } from "./prompt.js";
import { fileHref, go, href } from "./routes.js";
import { fileName, number, pathLabel, percent, plural, prose, short } from "./text.js";
import { ORIGINS, beyondSources, causeTone, recordHeading, swatch, tag, tint } from "./widgets.js";

const NAMED_FILES = 5;

function tokenBar({ sources, record }) {
  const sizes = new Map(sources.map(({ source, tokens }) => [source, tokens]));
  const total = sources.reduce((sum, { tokens }) => sum + tokens, 0);
  const others = ORIGINS.filter((origin) => sizes.has(origin));
  const files = [...sizes.keys()].filter((source) => !others.includes(source));
  const [named, rest] = [files.slice(0, NAMED_FILES), files.slice(NAMED_FILES)];
  const nameOf = (path) =>
    (named.filter((each) => fileName(each) === fileName(path)).length > 1 ? short : fileName)(path);
  const entries = [
    ...named.map((path) => ({
      source: path,
      name: nameOf(path),
      size: sizes.get(path),
      href: fileHref(record.id, path),
    })),
    rest.length && {
      source: "several",
      name: plural(rest.length, "more file"),
      size: rest.reduce((sum, path) => sum + sizes.get(path), 0),
    },
    ...others.map((origin) => ({ source: origin, name: origin, size: sizes.get(origin) })),
  ].filter(Boolean);
  const segment = ({ source, name, size }) => {
    const node = h("span", { ...tint(source), title: `${name}: ${plural(size, "token")}, ${percent(size / (total || 1))}` });
    node.style.flexGrow = size;
    return node;
  };
  const key = ({ source, name, size, href }) =>
    h(href ? "a" : "span", { href }, swatch(source), h("bdi", { dir: "ltr" }, name), h("span.size", number(size)));
  return [
    h("div.tokens", { role: "img", "aria-label": "Tokens by source" }, entries.map(segment)),
    h("p.legend", entries.map(key), beyondSources(record, total)),
  ];
}

function alerts({ record, previous, left, gaps }) {
  const [first] = left;
  const lost =
    first &&
    h(
      "a.alert.lost",
      { href: href("diff", record.id) },
      icon("close"),
      h("b", `Gone since request ${previous}`),
      h("q", { dir: "auto" }, first.text.split("\n")[0]),
      h("span.where", `${fileName(first.path)}:${first.line}${left.length > 1 ? ` and ${left.length - 1} more` : ""}`),
    );
  return [lost, gaps.map((gap) => h("p.alert.warn", icon("help"), h("b", "Incomplete record"), h("span", prose(gap))))];
}

function fileList({ record, files }) {
  const row = (file) => {
    const cause = file.cause && file.state !== "listed" && tag(file.cause, causeTone(file.cause));
    const size = h("span.size", file.tokens ? number(file.tokens) : "");
    return h(
      "a.entry",
      { href: fileHref(record.id, file.path) },
      swatch(file.tokens && file.path),
      pathLabel(file.path),
      cause,
      size,
    );
  };
  const group = (title, states) => {
    const members = files.filter((file) => states.includes(file.state));
    return members.length > 0 && [h("h2", title), paged(members, 12, row, "files")];
  };
  const groups = [
    group("Sent in part", ["cut"]),
    group("Sent", ["whole", "lines"]),
    group("Not sent", ["absent"]),
    group("Not known", ["unknown"]),
    group("Description only", ["listed"]),
  ];
  const hint = files.length
    ? "Click a tinted span or a file to see its lines."
    : "No text in this request was traced to a file.";
  return h("section.sources", { "aria-label": "Sources" }, groups, h("p.hint", hint));
}

export async function requestView(id) {
  const request = await load("request", { id });
  for (const file of request.files) if (file.tokens) tint(file.path);
  const [prompt, side] = [promptNode(request), h("div.side")];
  const panes = h("div.panes", prompt, side);
  const node = h("div.request", recordHeading(request.record, tokenBar(request), alerts(request)), panes);
  const places = request.blocks.flatMap((block) => block.spans.filter((span) => span.path));
  let [openPath, wanted, position] = [undefined, null, -1];

  panes.addEventListener("click", ({ target }) => {
    const [part, line] = [target.closest(".part"), target.closest(".line")];
    if (!getSelection().isCollapsed) return;
    if (part) go(fileHref(id, part.dataset.path, part.dataset.line));
    else if (line) go(fileHref(id, openPath, line.dataset.line));
  });

  async function openSide(path, line) {
    if (!path) return fileList(request);
    try {
      return fileNode(id, await load("file", { id, path }), line || 1);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return h("section.sources", h("p.hint", prose(`${error.message}; ${error.fix}.`)));
    }
  }

  function light(path, line) {
    for (const lit of panes.querySelectorAll(".lit")) lit.classList.remove("lit");
    const parts = partsFrom(prompt, path, line);
    const [first, last] = parts.length ? [+parts[0].dataset.line, +parts[0].dataset.last] : [line, line];
    const rows = [...side.querySelectorAll(".line")].filter(
      ({ dataset }) => dataset.line >= first && dataset.line <= last,
    );
    const notes = [...side.querySelectorAll(".note")].filter(
      ({ dataset }) => dataset.first <= line && line <= dataset.last,
    );
    for (const element of [...parts, ...rows, ...notes]) element.classList.add("lit");
    const opening = !line && places.find((span) => span.path === path);
    reveal(prompt, (opening ? partsFrom(prompt, path, opening.line) : parts)[0]);
    const lines = side.querySelector(".lines");
    if (lines)
      reveal(lines, rows[0] ?? lines.querySelector(".note.lost") ?? lines.querySelector("[data-verdict]"), 150);
  }

  function revealWhatIsNew() {
    const block = prompt.querySelector(`[data-block="${request.opens_at}"]`);
    reveal(prompt, block, 56, true);
    if (block && request.opens_on) reveal(prompt, partsFrom(block, request.opens_on.path, request.opens_on.line)[0]);
  }

  async function shown(options) {
    const [path, line] = [options.file, Number(options.line)];
    wanted = options;
    if (path !== openPath || !side.firstChild || (line && !side.querySelector(`[data-line="${line}"]`))) {
      const content = await openSide(path, line);
      if (wanted !== options) return;
      openPath = path;
      const isFirst = !side.firstChild;
      put(side, content);
      panes.classList.toggle("with-file", Boolean(path));
      if (isFirst) revealWhatIsNew();
    }
    light(path, line);
  }

  function visit(step) {
    position = (Math.max(position, step < 0 ? 0 : -1) + step + places.length) % places.length;
    if (places.length) go(fileHref(id, places[position].path, places[position].line));
  }

  return {
    node,
    shown,
    keys: { n: () => visit(1), p: () => visit(-1), Escape: () => openPath && go(href("request", id)) },
  };
}
