// The viewer's own cards.

import { face, sorted } from "./cards.js";
import { h } from "./dom.js";
import { t } from "./i18n.js";
import { hintMarks } from "./hints.js";

const NARROW = matchMedia("(max-width: 600px)");
const LONGEST_NARROW_ROW = 8; // more would be too thin for a finger

NARROW.addEventListener("change", () => dispatchEvent(new Event("redraw")));

export function handRows(frame, { selected = [], hint, pick }) {
  const cards = sorted(frame.hand, frame.trump);
  const isChoosing = frame.legal.length > 0 && ["play", "bury"].includes(frame.phase);
  const slot = (card, i, row) => {
    const legal = frame.legal.includes(card);
    const isNew = frame.phase === "bury" && frame.widow.includes(card);
    const { isBest, badge } = hintMarks(hint, card);
    const element = h(
      "button.card",
      {
        "data-card": card,
        "data-key": card,
        "aria-pressed": frame.phase === "bury" && String(selected.includes(card)),
        disabled: !legal,
        is: { legal, barred: isChoosing && !legal, best: isBest },
        onclick: () => pick(card),
      },
      face(card),
      isNew && h("span.new", { role: "img", "aria-label": t.fromWidow, title: t.fromWidow }),
      badge,
    );
    return h("span.slot", { vars: { place: i - (row.length - 1) / 2 } }, element);
  };
  const cut = NARROW.matches && cards.length > LONGEST_NARROW_ROW ? Math.ceil(cards.length / 2) : 0;
  const rows = [cards.slice(0, cut), cards.slice(cut)].filter((row) => row.length);
  return rows.map((row) => h("div.row", {}, row.map(slot)));
}
