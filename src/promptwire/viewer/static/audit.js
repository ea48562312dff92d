// Instruction files down, agents across.

import { load } from "./data.js";
import { h } from "./dom.js";
import { number, plural, prose } from "./text.js";
import { facts, heading, tag } from "./widgets.js";

function cellNode(cells) {
  const [{ verdict, cause, reason }] = cells;
  const tokens = cells.reduce((sum, cell) => sum + cell.tokens, 0);
  const isLost = verdict === "lost" || verdict === "partial";
  const words = cause && isLost ? `${verdict}: ${cause}` : verdict;
  return h("td", { title: reason }, tag(words, isLost ? "lost" : ""), tokens > 0 && ` ${number(tokens)}`);
}

export async function auditView() {
  const { harnesses, files, groups, mends } = await load("audit");
  const byPath = new Map(files.map((row) => [row.path, row.by]));
  const rowNode = ({ label, paths }) =>
    h("tr", h("th", label), harnesses.map((name) => cellNode(paths.map((path) => byPath.get(path)[name]))));
  const head = h("tr", h("th"), harnesses.map((name) => h("th", name)));
  const mendNode = (mend) => h("p.hint", prose(`${mend.label}, for ${mend.harnesses.join(", ")}: ${mend.fix}.`));
  const about = facts(plural(files.length, "file"), plural(harnesses.length, "agent"), "tokens in every request");
  const table = h("div.audit-table", h("table", h("thead", head), h("tbody", groups.map(rowNode))));
  return { node: h("div.page", heading("Who gets what", about), table, mends.map(mendNode)) };
}
