// In place of a hand, for a friend who came late: the bots' seats that they may take.

import { h } from "./dom.js";
import { t } from "./i18n.js";
import { seatName, side } from "./names.js";
import { button, nameField } from "./widgets.js";

export function latePanel({ room, seating }) {
  const offer = ({ name, next }, seat) =>
    name === null &&
    next === undefined &&
    !room.has_rematch &&
    button(`sit:${seat}`, seatName(room, seat), () => seating.sit(seat), {
      "aria-label": t.takeOver(seatName(room, seat)),
      is: { [`side-${side(room, seat)}`]: true },
    });
  const offers = room.seats.map(offer).filter(Boolean);
  const words = room.is_over ? t.late.rematch : t.late.hand;
  const text =
    room.waitsFor !== null
      ? words.waiting(seatName(room, room.waitsFor), room.first_hands[room.waitsFor] + 1)
      : offers.length
        ? words.offer
        : t.late.full;
  const name = (offers.length > 0 || room.waitsFor !== null) && nameField(() => seating.rename());
  return h("div.late", { dir: t.direction }, h("p", {}, text), h("div.tools", {}, name, offers));
}
