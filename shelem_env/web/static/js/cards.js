// Cards: their order, their names and their pictures.

import { h } from "./dom.js";
import { number, t } from "./i18n.js";
import { icon, SOLID } from "./shapes.js";

const RANKS = "23456789TJQKA";
const RANKS_WITHOUT_TRUMP = { naras: "AKQJT98765432", "tak-naras": "KQJT98765432A" };

export const isCard = (action) => action.length === 2 && action !== "??";
const isJoker = (card) => card[1] === "J";
export const isRed = (card) => card === "RJ" || "DH".includes(card.at(-1));
const index = (card) => card[0].replace("T", "10");

export function cardName(card) {
  return t.jokers[card] ?? t.card(t.ranks[card[0]] ?? number(Number(card[0])), t.suits[card[1]]);
}

/** Jokers and trumps first, then alternating colours, each suit from its best card down. */
export function sorted(cards, trump) {
  const first = Math.max("SHCD".indexOf(trump), 0);
  const suits = `J${"SHCDSHC".slice(first, first + 4)}`;
  const ranks = `${RANKS_WITHOUT_TRUMP[trump] ?? RANKS}BR`;
  const place = (card) => 20 * suits.indexOf(card[1]) - ranks.indexOf(card[0]);
  return [...cards].sort((a, b) => place(a) - place(b));
}

function shape(name, x, y, size, kind = "ink") {
  const transform = `translate(${x - size / 2} ${y - size / 2}) scale(${size / 24})`;
  return h(`path.${kind}`, { d: SOLID[name], transform });
}

function corner(card) {
  if (isJoker(card)) {
    return [..."JOKER"].map((letter, i) => h("text.small", { x: 13, y: 18 + 13 * i }, letter));
  }
  return [
    h("text", { x: 18, y: 29, is: { narrow: card[0] === "T" } }, index(card)),
    shape(card[1], 18, 45, 20),
  ];
}

function middle(card) {
  if (isJoker(card) || "JQK".includes(card[0])) {
    const emblem = isJoker(card) ? "joker" : card[0];
    return [shape("star", 50, 70, 54, "medallion"), shape(emblem, 50, 69, 29, "gilt")];
  }
  if (card[0] === "A") return [shape("star", 50, 70, 56, "halo"), shape(card[1], 50, 70, 31)];
  return shape(card[1], 50, 70, 38);
}

export function face(card) {
  return h(
    "svg.face",
    { viewBox: "0 0 100 140", role: "img", "aria-label": cardName(card), is: { red: isRed(card) } },
    corner(card),
    middle(card),
    h("g", { transform: "rotate(180 50 70)" }, corner(card)),
  );
}

/** A card small enough for a line of text. */
export function chip(card, is = {}) {
  return h(
    "span.chip",
    { role: "img", "aria-label": cardName(card), is: { red: isRed(card), ...is } },
    isJoker(card) ? "Jo" : index(card),
    icon(isJoker(card) ? "joker" : card[1]),
  );
}

export const chips = (cards, trump) =>
  h(
    "span.chips",
    {},
    sorted(cards, trump).map((card) => chip(card)),
  );

export function backs(count) {
  const cards = Array.from({ length: count }, (_, i) =>
    h("span.back", { vars: { place: i - (count - 1) / 2 } }),
  );
  return h("span.backs", { role: "img", "aria-label": t.cardsHeld(count) }, cards);
}

export const suitMark = (suit) =>
  h(
    "span.suit",
    { role: "img", "aria-label": t.suits[suit], is: { red: isRed(suit) } },
    icon(suit),
  );
