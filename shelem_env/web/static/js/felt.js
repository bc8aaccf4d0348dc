// What lies on the cloth: the trick or the widow in the middle, and reminders in the corners.

import { backs, chip, chips, face, suitMark } from "./cards.js";
import { h } from "./dom.js";
import { number, t } from "./i18n.js";
import { trumpName } from "./names.js";
import { placeOf } from "./seats.js";

const labelled = (label, ...content) => h("div.labelled", {}, h("small", {}, label), content);
const corner = (place, ...content) =>
  content.some(Boolean) && h(`div.corner.${place}`, { dir: t.direction }, content);

export function middle(room, frame) {
  if (frame.phase === "draw" && frame.hands) return h("div.pile.offered", {}, face(frame.offered));
  if (frame.face_down > 0) {
    const isWidow = room.rules.game === "shelem";
    const label = isWidow ? t.widow : `${t.stock}: ${number(frame.face_down)}`;
    const cards = isWidow && frame.hands ? chips(frame.widow) : backs(Math.min(frame.face_down, 6));
    return h("div.pile", {}, cards, h("small", {}, label));
  }
  const played = ([seat, card]) =>
    h(
      `div.played.${placeOf(room, seat, frame.seat)}`,
      {
        "data-card": card,
        "data-key": card,
        "data-from": seat,
        is: { taker: seat === frame.taker },
      },
      face(card),
    );
  return h("div.trick", {}, frame.trick.map(played));
}

function contract({ trump, bid }) {
  return corner(
    "contract",
    trump &&
      (trump in t.suits
        ? labelled(t.trump, suitMark(trump))
        : labelled(
            t.noTrump,
            h("b.call", {}, trumpName(trump)),
            h("small", { dir: "ltr" }, t.orders[trump]),
          )),
    bid && labelled(t.bid, h("b", {}, number(bid))),
  );
}

function lastTrick(room, frame) {
  const place = ([seat, card]) =>
    chip(card, { [placeOf(room, seat, frame.seat)]: true, taker: seat === frame.last_taker });
  const cross = h(`div.cross.of-${room.rules.players}`, {}, frame.last_trick.map(place));
  return corner("last", frame.last_trick.length > 0 && labelled(t.lastTrick, cross));
}

function ownCards(room, frame) {
  if (frame.last_draw && (frame.phase === "draw" || frame.tricks.every((won) => won === 0))) {
    const [kept, thrown] = frame.last_draw;
    return corner("own", labelled(t.kept, chip(kept)), labelled(t.discarded, chip(thrown)));
  }
  const isShown = room.rules.game === "shelem" && frame.buried.length > 0;
  const label = frame.burial ? `${t.buried}: ${number(frame.burial)}` : t.buried;
  return corner("own", isShown && labelled(label, chips(frame.buried)));
}

export const corners = (room, frame) => [
  contract(frame),
  lastTrick(room, frame),
  ownCards(room, frame),
];
