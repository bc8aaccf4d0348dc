// Where the viewer is in each match, so that a reload comes back to it.

import { recall, remember } from "./settings.js";

const KEPT_MATCHES = 50;
const OPENING_MOVES = 4; // a match no older than this is shown from its deal

export const placeIn = (id) => recall("places", {})[id] ?? {};

export function keepPlace(id, change) {
  const { [id]: place, ...others } = recall("places", {});
  const kept = Object.entries(others).slice(1 - KEPT_MATCHES);
  remember("places", Object.fromEntries([...kept, [id, { ...place, ...change }]]));
}

/** Of a match's recent frames: the present one, after a result that the viewer has not left. */
export function openingFrames(room, frames) {
  const { hand } = placeIn(room.id);
  if (hand === undefined && room.moves <= OPENING_MOVES) return frames;
  const unseen = frames.slice(0, -1).findLast((f) => f.phase === "over" && f.number >= hand);
  return unseen && !room.is_over ? [unseen, frames.at(-1)] : frames.slice(-1);
}
