// How the request was put together: sources, through their deployed copies, into its messages.

import { load } from "./data.js";
import { h, svg } from "./dom.js";
import { fileHref } from "./routes.js";
import { number, pathLabel, plural } from "./text.js";
import { beyondSources, causeTone, recordHeading, swatch, tag, tint } from "./widgets.js";

const TITLES = { source: "Sources", deploy: "Deployed copies", message: "Request" };
const [HEIGHT, PITCH, THICKEST] = [50, 60, 30];

/** Each node's column and top. A deployed copy stands level with its source, and messages spread beside what was sent. */
function layOut(nodes, edges) {
  const stages = Object.keys(TITLES).filter((stage) => nodes.some((node) => node.stage === stage));
  const inStage = (stage) => nodes.filter((node) => node.stage === stage);
  const tops = new Map(inStage("source").map((node, index) => [node.id, index * PITCH]));
  let free = 0;
  for (const node of inStage("deploy")) {
    tops.set(node.id, Math.max(tops.get(edges.find((edge) => edge.target === node.id)?.source) ?? 0, free));
    free = tops.get(node.id) + PITCH;
  }
  const messages = inStage("message");
  const sent = Math.max(inStage("source").filter((node) => node.tokens).length, messages.length) * PITCH;
  messages.forEach((node, index) => tops.set(node.id, ((index + 0.5) * sent) / messages.length - PITCH / 2));
  const height = Math.max(inStage("source").length * PITCH, sent, free);
  const width = stages.length > 2 ? 25 : 33;
  const lefts = new Map(
    stages.map((stage, index) => [stage, (index * (100 - width)) / Math.max(stages.length - 1, 1)]),
  );
  const places = new Map(nodes.map((node) => [node.id, { left: lefts.get(node.stage), top: tops.get(node.id) }]));
  return { places, lefts, width, height };
}

// A harness sends a thousand times what a small file does, and both must show.
const weight = (edge) => edge.tokens ** 0.25;

/** Bands that grow with their tokens, stacked where they leave and where they arrive. */
function bands(edges, { places, lefts, width }, colourOf) {
  const total = (end, id) => edges.filter((edge) => edge[end] === id).reduce((sum, edge) => sum + weight(edge), 0);
  const scale =
    THICKEST / Math.max(...edges.flatMap((edge) => [total("source", edge.source), total("target", edge.target)]), 1);
  const used = new Map();
  const stack = (edge, end) => {
    const [id, key] = [edge[end], end + edge[end]];
    const offset = used.get(key) ?? (HEIGHT - total(end, id) * scale) / 2;
    used.set(key, offset + weight(edge) * scale);
    return places.get(id).top + (offset + used.get(key)) / 2;
  };
  const top = (id) => places.get(id).top;
  const ordered = edges.toSorted((a, b) => top(a.source) - top(b.source) || top(a.target) - top(b.target));
  return ordered.map((edge) => {
    const [x1, x2] = [places.get(edge.source).left + width, places.get(edge.target).left];
    const [y1, y2] = [stack(edge, "source"), stack(edge, "target")];
    // A band that passes the deployed copies runs level until it is clear of them.
    const bend =
      lefts.has("deploy") && x1 < lefts.get("deploy") && x2 > lefts.get("deploy") ? lefts.get("deploy") + width : x1;
    const middle = (bend + x2) / 2;
    const d = `M${x1} ${y1}H${bend}C${middle} ${y1} ${middle} ${y2} ${x2} ${y2}`;
    const thickness = Math.max(weight(edge) * scale, 1.5);
    const attributes = {
      ...tint(edge.tokens ? colourOf(edge.source) : "harness"),
      d,
      "stroke-width": thickness,
      class: edge.tokens ? "band" : "band idle",
    };
    return svg("path", attributes, svg("title", {}, plural(edge.tokens, "token")));
  });
}

export async function assemblyView(id) {
  const { record, nodes, edges, tokens } = await load("assembly", { id });
  const layout = layOut(nodes, edges);
  const colourOf = (nodeId) => {
    const node = nodes.find((each) => each.id === nodeId);
    if (node.stage === "deploy") return colourOf(edges.find((edge) => edge.target === nodeId).source);
    return node.path ?? (node.label === "conversation" ? node.label : "harness");
  };
  const position = (left, top) => ({ left: `${left}%`, top: `${top}px`, width: `${layout.width}%` });

  function box(node) {
    const { left, top } = layout.places.get(node.id);
    const name = node.path ? pathLabel(node.path) : h("b", node.label);
    const attributes = {
      href: node.path && fileHref(id, node.path),
      style: position(left, top),
      "data-lost": !node.tokens,
    };
    const cause = node.cause && tag(node.cause, causeTone(node.cause));
    const title = h("span.title", node.stage !== "message" && swatch(node.tokens && colourOf(node.id)), name);
    return h(
      `${node.path ? "a" : "div"}.node.${node.stage}-stage`,
      attributes,
      title,
      h("span.detail", h("span", { title: node.detail }, node.detail), cause),
    );
  }

  const titles = [...layout.lefts].map(([stage, left]) => h("h2", { style: position(left, -30) }, TITLES[stage]));
  const frame = { viewBox: `0 0 100 ${layout.height}`, preserveAspectRatio: "none", "aria-hidden": "true" };
  const picture = svg("svg", frame, bands(edges, layout, colourOf));
  const diagram = h("div.diagram", { style: { height: `${layout.height}px` } }, picture, titles, nodes.map(box));
  const beyond = beyondSources(record, tokens);
  const about = recordHeading(record, beyond && h("p.legend", h("span", "all sources", h("span.size", number(tokens))), beyond));
  return { node: h("div.page", about, h("div.sideways", diagram)) };
}
