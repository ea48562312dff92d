// The shell: tabs, the list of requests, routing, and following a live run.
// A view is `async (id, options) => { node, shown?(options), keys? }`. `shown` runs once the node is in the page,
// and again when only the options change; a view without it is built anew.

import { askView } from "./ask.js";
import { assemblyView } from "./assembly.js";
import { costView } from "./cost.js";
import { auditView } from "./audit.js";
import { coverageView } from "./coverage.js";
import { Refusal, isLive, load } from "./data.js";
import { diffView } from "./diff.js";
import { h, icon, put } from "./dom.js";
import { dialog, listenToKeys, shortcutsDialog } from "./keys.js";
import { requestList } from "./list.js";
import { requestView } from "./request.js";
import { currentRoute, go, href } from "./routes.js";
import { prose, setFolders } from "./text.js";
import { applyTheme, toggleTheme } from "./theme.js";
import { timelineView } from "./timeline.js";
import { empty } from "./widgets.js";

const VIEWS = new Map([
  ["request", requestView],
  ["diff", diffView],
  ["ask", askView],
  ["timeline", timelineView],
  ["assembly", assemblyView],
  ["coverage", coverageView],
  ["cost", costView],
  ...(isLive ? [["audit", auditView]] : []),
]);
const WHOLE_STORE_VIEWS = ["coverage", "cost", "audit"];
const POLL_MILLISECONDS = 1000;

const capital = (text) => text[0].toUpperCase() + text.slice(1);
const tabs = [...VIEWS.keys()].map((view) => h("a", { "data-view": view }, capital(view)));
const follow = h("button.follow", { title: "Follow the latest request (f)", onclick: followLatest });
const main = h("main");
const list = requestList();
const shortcuts = shortcutsDialog();
const drawer = h("button.tool.drawer", { "aria-label": "Requests", "aria-controls": "requests" }, icon("list"));

let status = { count: 0, latest: null };
let open = { key: null, view: null };
let ticket = 0;

function showDrawer(visible) {
  document.body.classList.toggle("drawer-open", visible);
  drawer.setAttribute("aria-expanded", visible);
}

function showFollow(state = currentRoute().id || open.count < status.count ? "paused" : "live") {
  if (follow.dataset.state !== state) put(follow, { live: "Live", paused: "Go to latest", offline: "Offline" }[state]);
  follow.dataset.state = state;
}

function followLatest() {
  const { view, id, options } = currentRoute();
  open.key = null;
  if (id) go(href(view, null, { text: options.text }));
  else render();
}

function nothingRecorded() {
  const commands = ["promptwire run --offline -- YOUR-AGENT", "promptwire import requests.jsonl"];
  return empty(
    "No requests yet",
    h("p", "In this project's folder, record your agent or read in a capture. Requests appear here as they are made."),
    h("pre", commands.join("\n")),
    h("p", prose("`--offline` needs no key and spends nothing.")),
  );
}

function failure(error) {
  if (!(error instanceof Refusal)) console.error(error);
  return empty(capital(error.message), error.fix && h("p", prose(`${capital(error.fix)}.`)));
}

async function build(route, id) {
  if (!VIEWS.has(route.view)) throw new Refusal("There is no such view", "choose one of the tabs above");
  return id || route.view === "audit" ? VIEWS.get(route.view)(id, route.options) : { node: nothingRecorded() };
}

async function render() {
  const route = currentRoute();
  const id = route.id ?? status.latest;
  const [key, mine, count] = [`${route.view} ${id}`, ++ticket, status.count];
  for (const tab of tabs) {
    tab.href = href(tab.dataset.view, route.id);
    tab.setAttribute("aria-current", tab.dataset.view === route.view && "page");
  }
  list.select(id, WHOLE_STORE_VIEWS.includes(route.view) ? "request" : route.view);
  document.title = `${capital(route.view)}${id ? ` ${id}` : ""} · promptwire`;
  main.setAttribute("aria-busy", true);
  try {
    if (key !== open.key || !open.view.shown) {
      const view = await build(route, id);
      if (mine !== ticket) return;
      open = { key, view, count };
      put(main, view.node);
    }
    await open.view.shown?.(route.options);
  } catch (error) {
    if (mine !== ticket) return;
    open = { key: null, view: null };
    put(main, failure(error));
  }
  if (mine !== ticket) return;
  main.setAttribute("aria-busy", false);
  showFollow();
}

async function poll() {
  try {
    const [before, now] = [status, await load("status")];
    status = now;
    if (now.edition !== before.edition) {
      // Requests were pruned, or the store was deleted: nothing on the page can be trusted.
      open.key = null;
      await list.refresh();
      await render();
    } else if (now.count !== before.count) {
      await list.refresh();
      // Never under the hands of someone who is typing or reading a whole-store report.
      const { view, id } = currentRoute();
      const followed = !id && view !== "ask" && !WHOLE_STORE_VIEWS.includes(view);
      // A side call or a sub-agent is a new column of the timeline, but leaves the other views as they are.
      if (followed && view === "timeline") open.key = null;
      else if (now.latest === before.latest && open.count === before.count && followed) open.count = now.count;
      if ((followed && open.count !== now.count) || !before.latest) await render();
    }
    showFollow();
  } catch {
    showFollow("offline");
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

async function step(direction) {
  const [id, { view, options }] = [await list.neighbour(direction), currentRoute()];
  if (id) go(href(WHOLE_STORE_VIEWS.includes(view) ? "request" : view, id, { text: options.text, file: options.file }));
}

function focusSearch() {
  showDrawer(true);
  list.search.focus();
}

function actionFor(key) {
  if (key === "Escape" && document.body.classList.contains("drawer-open")) return () => showDrawer(false);
  const tab = tabs[Number(key) - 1];
  const actions = {
    j: () => step(1),
    k: () => step(-1),
    f: followLatest,
    t: toggleTheme,
    "/": focusSearch,
    "?": () => shortcuts.showModal(),
  };
  return tab ? () => go(tab.hash) : (open.view?.keys?.[key] ?? actions[key]);
}

function contentsButton(contents) {
  const about = dialog(
    "What this file holds",
    h(
      "ul",
      contents.map((sentence) => h("li", prose(sentence))),
    ),
  );
  document.body.append(about);
  return h("button.follow", { onclick: () => about.showModal() }, "What this file holds");
}

async function start() {
  applyTheme();
  const tools = h(
    "div.tools",
    h(
      "button.tool",
      { "aria-label": "Light or dark", title: "Light or dark (t)", onclick: toggleTheme },
      icon("theme"),
    ),
    h("button.tool", { "aria-label": "Keyboard", title: "Keyboard (?)", onclick: actionFor("?") }, icon("help")),
  );
  const brand = h("a.brand", { href: href("request"), "aria-label": "promptwire" }, icon("logo"), h("b", "promptwire"));
  const bar = h("header.bar", drawer, brand, h("nav.tabs", { "aria-label": "Views" }, tabs), tools);
  put(document.body, bar, list.node, main, shortcuts);
  drawer.addEventListener("click", () => showDrawer(drawer.getAttribute("aria-expanded") !== "true"));
  list.node.addEventListener("click", (event) => event.target.closest("a") && showDrawer(false));
  main.addEventListener("click", () => showDrawer(false));
  try {
    [status] = await Promise.all([load("status"), list.refresh()]);
  } catch (error) {
    return put(main, failure(error));
  }
  setFolders(status.setting);
  tools.prepend(isLive ? follow : contentsButton(status.contents));
  addEventListener("hashchange", render);
  listenToKeys(actionFor);
  await render();
  if (isLive) setTimeout(poll, POLL_MILLISECONDS);
}

start();
