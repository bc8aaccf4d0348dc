// After a match: the viewer's costliest decisions, each with a way into its replay.

import { complain } from "./api.js";
import { chip, isCard } from "./cards.js";
import { closeDialog, redrawDialog, showDialog } from "./dialog.js";
import { h } from "./dom.js";
import { number, t } from "./i18n.js";
import { actionName } from "./names.js";
import { icon } from "./shapes.js";
import { button } from "./widgets.js";

const WAIT_MS = 2000; // as long as the server holds the request while it works

function lesson(screen, { hand, step, phase, played, better, cost, reason }, i) {
  const { game } = screen.room.rules;
  const move = (label, action) =>
    h("span.choice", {}, label, isCard(action) ? chip(action) : h("b", {}, actionName(action)));
  const points = number(cost, { maximumFractionDigits: game === "shelem" ? 0 : 2 });
  const isDear = cost >= (game === "shelem" ? 0.5 : 0.005);
  return h(
    "li",
    {},
    h("h3", {}, `${t.hand(hand + 1)}: ${t.review.phases[phase]}`),
    h("div.tools", {}, move(t.review.played, played), move(t.review.better, better)),
    h("p", {}, t.reason(reason), " ", isDear ? t.review.cost(points) : t.review.matchCost),
    button(`lesson:${i}`, [icon("replay"), t.review.show], () => screen.openReplay(hand, step)),
  );
}

export async function showReview(screen) {
  let mistakes = null;
  const body = () => {
    if (!mistakes) return h("p", { role: "status" }, t.review.working);
    if (!mistakes.length) return h("p.lessons", {}, t.review.none);
    const lessons = mistakes.map((mistake, i) => lesson(screen, mistake, i));
    return [h("p.faint", {}, t.review.method), h("ol.lessons", {}, lessons)];
  };
  showDialog(() => [t.review.title, body()]);
  try {
    while (!mistakes) ({ mistakes } = await screen.feed.ask("review", null, { wait: WAIT_MS }));
    redrawDialog();
  } catch (error) {
    if (!screen.feed.isClosed) closeDialog();
    complain(error);
  }
}
