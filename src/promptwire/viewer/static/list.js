// The list of requests, newest first, with search.

import { load } from "./data.js";
import { h, put, reveal } from "./dom.js";
import { href } from "./routes.js";
import { clock, number } from "./text.js";
import { isCounted, recordTitle, tag } from "./widgets.js";

const PAGE = 60;

export function requestList() {
  const search = h("input", { type: "search", dir: "auto", placeholder: "Search requests", "aria-label": "Search" });
  const rows = h("div.rows");
  const node = h("nav.requests", { id: "requests", "aria-label": "Requests" }, h("div.search", search), rows);
  let [records, more, selected, view, asked] = [[], false, null, "request", 0];

  function row(record, index) {
    const agent = record.kind !== "main" && tag(record.kind === "side" ? "side call" : record.agent);
    const earlier = records[index + 1];
    return h(
      "a.row",
      { "data-id": record.id, "data-kind": record.kind, "data-first": earlier && earlier.run !== record.run },
      h("span.id", String(record.id)),
      h("span.question", { dir: "auto" }, recordTitle(record)),
      h(
        "span.about",
        agent,
        record.status >= 400 && tag(`HTTP ${record.status}`, "lost"),
        h("span", isCounted(record) ? `${number(record.tokens)} tokens` : record.model),
        record.dated && h("time", clock(record.time)),
      ),
    );
  }

  function mark() {
    for (const link of rows.querySelectorAll("a")) {
      link.href = href(view, link.dataset.id);
      link.setAttribute("aria-current", Number(link.dataset.id) === selected);
    }
  }

  async function fetchPage(kept, limit) {
    const ticket = ++asked;
    const page = await load("requests", { before: kept.at(-1)?.id, search: search.value, limit });
    if (ticket !== asked) return;
    const focused = rows.contains(document.activeElement) && document.activeElement.dataset.id;
    [records, more] = [[...kept, ...page.records], page.more];
    const none = !records.length && h("p.none", search.value ? "No request matches." : "No requests yet.");
    put(rows, records.map(row), none, more && h("button.expander", { onclick: older }, "Older requests"));
    mark();
    if (focused) rows.querySelector(`[data-id="${focused}"]`)?.focus({ preventScroll: true });
  }

  const older = () => fetchPage(records, PAGE);
  search.addEventListener("input", () => fetchPage([], PAGE).catch(() => {}));
  search.addEventListener("keydown", (event) => event.key === "Enter" && rows.querySelector("a")?.click());

  return {
    node,
    search,
    refresh: () => fetchPage([], Math.max(records.length, PAGE)),

    select(id, inView) {
      [selected, view] = [id, inView];
      mark();
      reveal(rows, rows.querySelector('[aria-current="true"]'));
    },

    /** The id of the request below (1) or above (-1) the selected one. */
    async neighbour(step) {
      if (step > 0 && more && records.at(-1).id === selected) await older();
      // An address can name a request far below the part of the list that is loaded.
      const isListed = !more || records.at(-1).id <= selected;
      const around = { before: selected + PAGE, search: search.value, limit: 2 * PAGE };
      const ids = (isListed ? records : (await load("requests", around)).records).map((record) => record.id);
      return step > 0 ? ids.find((id) => id < selected) : ids.findLast((id) => id > selected);
    },
  };
}
