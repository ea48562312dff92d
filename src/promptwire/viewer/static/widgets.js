// Small parts that several views share.

import { h, icon } from "./dom.js";
import { clock, number, prose } from "./text.js";

// Red is kept for what was lost.
const HUES = [255, 165, 75, 305, 210, 120, 340, 50, 280, 188];
const hues = new Map();

/** What stands for the source of text that has no file. */
export const ORIGINS = ["harness", "unknown", "conversation"];

/** The attributes that tint an element by its source: a file's path, `several`, `harness` or `conversation`. */
export function tint(source) {
  if (source === "unknown") return { "data-tint": "harness" };
  if ([...ORIGINS, "several"].includes(source)) return { "data-tint": source };
  if (!hues.has(source)) hues.set(source, HUES[hues.size % HUES.length]);
  return { "data-tint": "file", style: { "--hue": hues.get(source) } };
}

/** Hollow when there is no source to give it a colour. */
export const swatch = (source) => (source ? h("span.swatch", tint(source)) : h("span.swatch.hollow"));
export const tag = (label, tone = "plain") => h(`span.tag.${tone}`, label);
export const fixLine = (fix, title = "Fix") => fix && h("p.fix", h("b", title), h("span", prose(fix)));

/** A cause is red unless it is how things are meant to be. */
export const causeTone = (cause) => (["not-triggered", "unknown", null, undefined].includes(cause) ? "plain" : "lost");

export function empty(title, ...explanation) {
  return h("div.empty", icon("logo"), h("h1", title), explanation);
}

export function heading(title, ...below) {
  return h("header.heading", h("h1", { dir: "auto", title }, title), below);
}

export const facts = (...items) =>
  h(
    "p.facts",
    items.filter(Boolean).map((item) => h("span", item)),
  );

export function recordTitle(record) {
  return record.question || (record.kind === "main" ? `Request ${record.id}` : record.agent);
}

/** Whether the count is a provider's, and not an estimate. */
export const isCounted = (record) => record.usage && !record.stand_in;

export function tokenCount(record) {
  const cached = isCounted(record) && record.usage.cache_read ? `, ${number(record.usage.cache_read)} cached` : "";
  return `${isCounted(record) ? "" : "about "}${number(record.tokens)} tokens${cached}`;
}

/** What makes the sources' estimates add up to the provider's count. */
export function beyondSources(record, estimated) {
  const difference = record.tokens - estimated;
  const title = "Sources are counted here. The provider has its own vocabulary, and also counts images and framing.";
  const size = h("span.size", `${difference < 0 ? "−" : "+"}${number(Math.abs(difference))}`);
  return difference !== 0 && h("span", { title }, swatch(null), "by the provider's count", size);
}

export function recordHeading(record, ...below) {
  const agent = record.kind !== "main" && `${record.kind === "side" ? "side call" : record.kind}: ${record.agent}`;
  const failed = record.status >= 400 && tag(`HTTP ${record.status}`, "lost");
  const time = record.dated && clock(record.time);
  const about = facts(`Request ${record.id}`, agent, record.harness, record.model, tokenCount(record), time, failed);
  return heading(recordTitle(record), about, below);
}

/** Headline numbers, each a pair of a value and what it counts. */
export function figures(...pairs) {
  return h(
    "div.figures",
    pairs.filter(Boolean).map(([value, meaning]) => h("p", h("b", value), h("span", meaning))),
  );
}
