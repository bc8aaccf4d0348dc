// The table's keyboard.

import { isDialogOpen } from "./dialog.js";
import { h } from "./dom.js";
import { t } from "./i18n.js";

export function onKey(screen, event) {
  const { stage, replay } = screen;
  const isTaken = event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input");
  if (isTaken || isDialogOpen()) return;
  if (replay?.onKey(event)) return event.preventDefault();
  const action = {
    ArrowLeft: () => stage.moveFocus(-1),
    ArrowRight: () => stage.moveFocus(1),
    ArrowUp: () => stage.options().at(-1)?.focus(),
    ArrowDown: () => stage.options().at(0)?.focus(),
    KeyH: () => screen.askHint(),
    KeyS: () => screen.showSheet(),
  }[event.code]; // by position, so that a Persian layout works too
  if (!action) return;
  event.preventDefault();
  action();
}

export function keyLegend() {
  const entry = ([key, use]) => h("small", {}, h("kbd", { dir: "ltr" }, key), use);
  return h("div.keys", {}, Object.entries(t.keys).map(entry));
}
