// Tokens and money by source, and where the provider's cache broke.

import { load } from "./data.js";
import { h, paged } from "./dom.js";
import { href } from "./routes.js";
import { money, number, pathLabel, percent, plural, prose } from "./text.js";
import { facts, figures, heading, swatch, tag, tint } from "./widgets.js";

/** Each table has a scale of its own, or a harness's bulk would flatten every file's bar. */
function chargesNode(cost, charges, subject) {
  const most = charges.reduce((size, charge) => Math.max(size, charge.tokens_per_request), 1);
  const columns = [
    ["always on", (charge) => charge.always_on_tokens && number(charge.always_on_tokens)],
    ["conditional", (charge) => charge.conditional_tokens && number(charge.conditional_tokens)],
    cost.dollars != null && [
      "per 1,000",
      (charge) => charge.dollars_per_request && money(1000 * charge.dollars_per_request),
    ],
    cost.dollars_per_day != null && ["a day", (charge) => charge.dollars_per_day && money(charge.dollars_per_day)],
  ].filter(Boolean);

  function row(charge) {
    const source = charge.path ?? (charge.always_on_tokens ? "harness" : "conversation");
    const portion = (kind, tokens) =>
      tokens > 0 && h(`span.portion.${kind}`, { style: { width: `${(100 * tokens) / most}%` } });
    return h(
      "div.record",
      tint(source),
      h(
        "span.subject",
        swatch(source),
        charge.path ? pathLabel(charge.path) : charge.name,
        charge.harnesses.length > 0 && h("span.detail", `${charge.harnesses.join(", ")} only`),
      ),
      h(
        "span.meter",
        { "aria-hidden": "true" },
        portion("always", charge.always_on_tokens),
        portion("sometimes", charge.conditional_tokens),
      ),
      columns.map(([, value]) => h("span.amount", value(charge) || "–")),
    );
  }

  const title = ([name], index) =>
    h("span.amount", index < 2 && h(`span.portion.${index ? "sometimes" : "always"}`), name);
  const header = h(
    "div.record.titles",
    tint("conversation"),
    h("span", subject),
    h("span.meter", "Tokens a request"),
    columns.map(title),
  );
  return h("div.table", { style: { "--amounts": columns.length } }, header, paged(charges, 30, row, "files"));
}

function breakNode(found) {
  return h(
    "a.breach",
    { href: href("diff", found.request, { from: found.previous }) },
    h("span.share", `Request ${found.request}`),
    h(
      "span.subject",
      tag(found.reason, "warn"),
      found.path && pathLabel(found.path, `:${found.line}`),
      h("bdi.detail", { title: found.detail }, found.detail),
    ),
    h("span.amount", `${found.estimated ? "~" : ""}${plural(found.tokens, "token")}`),
  );
}

export async function costView() {
  const cost = await load("cost");
  const about = cost.estimated ? "~" : "";
  const breaks = cost.breaks.toReversed();
  const node = h(
    "div.page",
    heading(
      "Cost",
      facts(
        plural(cost.requests, "request"),
        cost.side_calls > 0 && plural(cost.side_calls, "side call"),
        cost.estimated && "~ marks an estimate",
      ),
    ),
    figures(
      [about + number(cost.prompt_tokens), "prompt tokens"],
      !cost.estimated &&
        cost.prompt_tokens > 0 && [percent(cost.cached_tokens / cost.prompt_tokens), "read from the cache"],
      cost.dollars != null && [about + money(cost.dollars), "in all"],
      cost.dollars_per_day != null && [about + money(cost.dollars_per_day), "a day"],
      [number(breaks.length), breaks.length === 1 ? "cache break" : "cache breaks"],
    ),
    cost.sources.length > 0 && chargesNode(cost, cost.sources, "Your files"),
    chargesNode(cost, cost.others, "Everything else"),
    breaks.length > 0 && [h("h2.section", "Cache breaks"), h("div.table", paged(breaks, 20, breakNode, "breaks"))],
    h(
      "div.notes",
      cost.notes.map((note) => h("p.hint", prose(note))),
    ),
  );
  return { node };
}
