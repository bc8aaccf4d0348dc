// Showing a bot's opinion: a line of its likeliest moves, and marks on the cards and buttons.

import { chips, isCard } from "./cards.js";
import { h } from "./dom.js";
import { percent } from "./i18n.js";
import { actionName, botName } from "./names.js";

const LISTED = 3;

/** Equivalent cards are one choice, whose probability goes on the card to play. */
export function hintMarks(hint, action) {
  const choice = hint?.choices.find(([actions]) => actions[0] === action);
  return {
    isBest: hint?.best.includes(action),
    badge: choice && h("span.share", {}, percent(choice[1])),
  };
}

export function hintLine({ bot, choices }) {
  const item = ([actions, share]) =>
    h(
      "span.choice",
      {},
      isCard(actions[0]) ? chips(actions) : actionName(actions[0]),
      h("b", {}, percent(share)),
    );
  return h(
    "div.advice",
    {},
    h("small", { dir: "auto" }, botName(bot)),
    choices.slice(0, LISTED).map(item),
  );
}
