// The panel for each decision that is not a card to play.

import { face, suitMark } from "./cards.js";
import { h } from "./dom.js";
import { hintMarks } from "./hints.js";
import { t } from "./i18n.js";
import { actionName } from "./names.js";
import { button, primary } from "./widgets.js";

export function choicePanel(room, frame, { selected, hint, send }) {
  const option = (action, ...label) => {
    const { isBest, badge } = hintMarks(hint, action);
    const is = { best: isBest, pass: action === "pass" };
    return button(action, [label, badge], () => send([action]), { is });
  };
  const plain = (action) => option(action, actionName(action));
  const bid = (action, i, all) =>
    i === all.length - 1
      ? option(action, actionName(action), h("small", {}, t.shelemBid))
      : plain(action);
  const call = (action) => {
    const trump = action.slice("trump:".length);
    return trump in t.suits
      ? option(action, suitMark(trump), actionName(action))
      : option(action, actionName(action), h("small", { dir: "ltr" }, t.orders[trump]));
  };
  if (!frame.legal.length) return null;
  switch (frame.phase) {
    case "bid":
      return h("div.choices.bids", {}, frame.legal.map(bid));
    case "trump":
      return h("div.choices.trumps", {}, frame.legal.map(call));
    case "draw":
      return h("div.choices.draw", {}, face(frame.offered), frame.legal.map(plain));
    case "bury": {
      const label = (room.rules.game === "shelem" ? t.bury : t.throwAway)(
        selected.length,
        frame.to_bury,
      );
      const disabled = selected.length !== frame.to_bury;
      return h(
        "div.choices.burial",
        {},
        primary("bury", label, () => send(selected), { disabled }),
      );
    }
    default:
      return null;
  }
}

export function duty(room, frame) {
  if (frame.phase === "bid") return frame.legal.includes("pass") ? "bid" : "mustBid";
  if (frame.phase === "bury") return room.rules.game === "shelem" ? "bury" : "discard";
  if (frame.phase === "trump" && frame.trick.length) return "jokerTrump";
  if (frame.phase !== "play" || frame.trick.length) return frame.phase;
  return frame.trump ? "lead" : "leadTrump";
}

/** What the viewer, who is on turn, must do. */
export const instruction = (room, frame) => t.yours[duty(room, frame)](frame.to_bury);
