// The table's screen. It draws whatever frame it is given: live, watched or replayed.

import { isCard } from "./cards.js";
import { redrawDialog } from "./dialog.js";
import { h, update } from "./dom.js";
import { corners, middle } from "./felt.js";
import { handRows } from "./hand.js";
import { t } from "./i18n.js";
import { gliding } from "./motion.js";
import { gameTitle } from "./names.js";
import { seatAt } from "./seats.js";
import { scoreStrip } from "./sheet.js";

export const endsTrick = ({ last_move, trick }) =>
  last_move !== null && isCard(last_move[1]) && trick.length === 0;

/** The frame that ends a trick, with that trick still lying on the table. */
export function ungathered(frame, before) {
  const { last_trick = [], last_taker = null } = before ?? {};
  return {
    ...frame,
    trick: frame.last_trick,
    taker: frame.last_taker,
    legal: [],
    last_trick,
    last_taker,
  };
}

/** Whether the hand is over and its last trick has been gathered. */
export const isSettled = (frame) => frame.phase === "over" && !("taker" in frame);

const REGIONS = [
  "title",
  "tools",
  "scores",
  "corners",
  "seats",
  "middle",
  "overlay",
  "message",
  "note",
  "controls",
];

export class Stage {
  constructor(root) {
    const part = Object.fromEntries(REGIONS.map((name) => [name, h(`div.${name}`)]));
    this.part = Object.assign(part, {
      hand: h("div.hand", { role: "group" }),
      aside: h("section.side"),
    });
    this.element = h(
      "div.room",
      {},
      h("header", {}, part.title, part.scores, part.tools),
      h("div.felt", {}, part.corners, part.seats, part.middle, part.overlay),
      part.hand,
      h("footer", {}, part.message, part.controls, part.note),
      part.aside,
    );
    root.replaceChildren(this.element);
  }

  /** `parts` has the content of the regions that differ between modes, and the hand's `input`. */
  draw(room, frame, parts) {
    const { part } = this;
    const result = isSettled(frame) ? room.results[frame.number] : null;
    Object.assign(this.element.dataset, { phase: frame.phase, moves: frame.moves });
    this.element.classList.toggle("open", "hands" in frame);
    part.hand.setAttribute("aria-label", t.yourCards);
    Object.assign(part.aside, { tabIndex: 0, ariaLabel: t.scoreSheet });
    part.overlay.dir = t.direction;
    update(part.title, h("h1", {}, gameTitle(room)), h("small", {}, t.hand(frame.number + 1)));
    update(part.scores, scoreStrip(room, frame, result));
    update(part.corners, corners(room, frame));
    update(
      part.seats,
      room.seats.map((_, seat) => seatAt(room, frame, seat)),
    );
    for (const name of ["tools", "overlay", "message", "note", "controls", "aside"])
      update(part[name], parts[name]);
    gliding(this.element, () => {
      update(part.middle, middle(room, frame));
      update(part.hand, parts.hand || handRows(frame, parts.input ?? {}));
    });
    redrawDialog();
  }

  /** What the arrow keys move through, in the order shown. */
  options() {
    const { hand, overlay } = this.part;
    return [
      ...hand.querySelectorAll(".card:enabled"),
      ...overlay.querySelectorAll("button:enabled"),
    ];
  }

  moveFocus(step) {
    const options = this.options();
    const at = options.indexOf(document.activeElement);
    const isMirrored = at >= 0 && getComputedStyle(options[at]).direction === "rtl";
    options.at(at < 0 ? 0 : (at + (isMirrored ? -step : step)) % options.length)?.focus();
  }
}
