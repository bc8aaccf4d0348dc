// The players round the table. Play runs anticlockwise in either language.

import { backs, chips } from "./cards.js";
import { h } from "./dom.js";
import { t } from "./i18n.js";
import { actionName, botName, personName, seatName, side } from "./names.js";
import { icon } from "./shapes.js";

const PLACES = {
  2: ["bottom", "top"],
  3: ["bottom", "right", "left"],
  4: ["bottom", "right", "top", "left"],
};

export function placeOf({ rules: { players } }, seat, viewer) {
  return PLACES[players][(seat - viewer + players) % players];
}

function noteOn(room, seat) {
  const { name, bot, away, next } = room.seats[seat];
  if (next !== undefined) return t.nextUp(seat === room.waitsFor ? t.you : personName(next, seat));
  if (name === null) return botName(bot);
  if (away) return room.started ? t.standIn : t.away;
  return seat === room.seat && name;
}

export function plate(room, seat, frame = {}) {
  const { name, away } = room.seats[seat];
  const isBot = name === null || (away && room.started);
  const note = noteOn(room, seat);
  const role = (kind, label, mark) =>
    h(`span.role.${kind}`, { role: "img", "aria-label": label, title: label }, mark);
  return h(
    `div.plate.side-${side(room, seat)}`,
    { dir: t.direction, is: { bot: isBot, away, "on-turn": frame.turn === seat } },
    h(
      "span.avatar",
      {},
      icon(isBot ? "bot" : "person"),
      frame.hakem === seat && role("hakem", t.hakem, icon("K")),
      frame.dealer === seat && role("dealer", t.dealer, icon("deck")),
    ),
    h(
      "span.who",
      {},
      h("b", { dir: "auto" }, (seat !== room.seat && name) || seatName(room, seat)),
      note && h("small", { dir: name === null ? t.direction : "auto" }, note),
    ),
  );
}

function bubble(frame, seat) {
  const call = frame.calls[seat];
  if (!call || !["bid", "draw"].includes(frame.phase)) return null;
  const is = { passed: call === "pass", standing: call === `bid:${frame.bid}` };
  return h("span.bubble", { is }, actionName(call, t.called));
}

export function seatAt(room, frame, seat) {
  const place = placeOf(room, seat, frame.seat);
  const cards = frame.hands ? chips(frame.hands[seat], frame.trump) : backs(frame.counts[seat]);
  return h(
    `div.seat.${place}`,
    { "data-seat": seat },
    place !== "bottom" && cards,
    plate(room, seat, frame),
    bubble(frame, seat),
  );
}
