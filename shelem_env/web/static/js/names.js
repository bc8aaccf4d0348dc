// What to call seats, teams, bots and moves.

import { cardName, isCard } from "./cards.js";
import { isolate, number, t } from "./i18n.js";

export const botName = (bot) => (Object.hasOwn(t.bots, bot) ? t.bots[bot] : bot);
export const trumpName = (trump) => t.suits[trump] ?? t.noTrumps[trump];
export const gameTitle = ({ rules }) => `${t.games[rules.game]} ${t.upTo(rules.target)}`;
export const teamOf = (room, seat) => seat % room.rules.teams;

export function seatName(room, seat) {
  const { name } = room.seats[seat];
  if (seat === room.seat) return t.you;
  if (name === null) return t.botNumber(seat + 1);
  return name ? isolate(name) : t.player(seat + 1);
}

export function teamName(room, team) {
  if (room.rules.players < 4) return seatName(room, team);
  if (room.seat === null) return t.team(team + 1, team + 3);
  return teamOf(room, room.seat) === team ? t.us : t.them;
}

/** How many teams after the viewer's this one comes, which picks its colour. */
export const side = (room, seat) => teamOf(room, seat + room.rules.players - (room.seat ?? 0));

/** The teams, the viewer's first. */
export const teamsOf = (room) =>
  Array.from({ length: room.rules.teams }, (_, i) => teamOf(room, (room.seat ?? 0) + i));

export function actionName(action, words = t.calls) {
  const [kind, detail] = action.split(":");
  if (kind === "bid") return number(Number(detail));
  if (kind === "trump") return trumpName(detail);
  return isCard(action) ? cardName(action) : (words[action] ?? t.hiddenCard);
}

export function moveText(room, [seat, action]) {
  const prefix = action.startsWith("trump") ? `${t.trump} ` : "";
  return `${seatName(room, seat)}: ${prefix}${actionName(action, t.called)}`;
}
