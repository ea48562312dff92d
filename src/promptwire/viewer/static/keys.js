// Keyboard shortcuts, and the dialog that lists them.

import { h, icon } from "./dom.js";

const SHORTCUTS = [
  [["j", "k"], "Older or newer request"],
  [["n", "p"], "Next or previous span from a file"],
  [["1", "8"], "Views, from left to right"],
  [["/"], "Search requests"],
  [["f"], "Follow the latest request"],
  [["t"], "Light or dark"],
  [["Esc"], "Close the file"],
  [["?"], "This list"],
];

export function dialog(title, ...content) {
  const close = h("button.tool", { "aria-label": "Close", onclick: () => node.close() }, icon("close"));
  const node = h("dialog", { "aria-label": title }, h("header", h("h2", title), close), content);
  return node;
}

export function shortcutsDialog() {
  const keys = ([first, second]) => [h("kbd", first), second && [first === "1" ? " to " : " ", h("kbd", second)]];
  return dialog(
    "Keyboard",
    h(
      "dl",
      SHORTCUTS.map(([pair, action]) => [h("dt", keys(pair)), h("dd", action)]),
    ),
  );
}

/** `actionFor(key)` gives what a key does, if anything. */
export function listenToKeys(actionFor) {
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    if (event.target.matches("input, textarea, select")) {
      if (event.key === "Escape") event.target.blur();
      return;
    }
    // A layout for another script types other letters with the same keys.
    const key = /^[^\x00-\x7f]$/.test(event.key) ? event.code.slice(-1).toLowerCase() : event.key;
    const action = actionFor(key);
    if (action) {
      event.preventDefault();
      action();
    }
  });
}
