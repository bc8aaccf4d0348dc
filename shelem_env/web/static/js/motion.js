// Cards in motion, and the pace of play.

import { sleep } from "./dom.js";
import { recall, remember } from "./settings.js";

const SPEEDS = [1, 2, 4, 0.5];
const STILL = matchMedia("(prefers-reduced-motion: reduce)");

export const speed = () => recall("speed", 1);
export const pause = (ms) => sleep(ms / speed());
const timing = (ms) => ({ duration: STILL.matches ? 0 : ms / speed(), easing: "ease-out" });

export function changeSpeed() {
  remember("speed", SPEEDS[(SPEEDS.indexOf(speed()) + 1) % SPEEDS.length]);
  dispatchEvent(new Event("redraw"));
}

function centre(element) {
  const box = element.getBoundingClientRect();
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

function offset(element, to) {
  const from = centre(element);
  return `${to.x - from.x}px ${to.y - from.y}px`;
}

const seatCentre = (root, seat) => centre(root.querySelector(`[data-seat="${seat}"] .avatar`));

/** Run `change`, then slide each card from where it was: in view, in a seat's hand, or undealt. */
export function gliding(root, change) {
  const cards = () => [...root.querySelectorAll("[data-card]")];
  const places = new Map(cards().map((card) => [card.dataset.card, centre(card)]));
  change();
  if (STILL.matches) return;
  const moves = cards()
    .map((card) => {
      const { card: name, from } = card.dataset;
      const origin = from ? seatCentre(root, from) : centre(root.querySelector(".felt"));
      return [card, offset(card, places.get(name) ?? origin)];
    })
    .filter(([, translate]) => translate !== "0px 0px");
  for (const [card, translate] of moves) {
    card.animate({ translate: [translate, "0 0"] }, { ...timing(260), composite: "add" });
  }
}

/** Sweep the trick to the seat that took it. */
export async function gather(root, seat) {
  for (const card of root.querySelectorAll(".played")) {
    const options = { ...timing(280), fill: "forwards" };
    const translate = ["0 0", offset(card, seatCentre(root, seat))];
    card.animate({ translate }, { ...options, composite: "add" });
    card.animate({ opacity: 0, scale: 0.4 }, options);
  }
  await pause(280);
}
