// The buttons and messages round a live table. `screen` is the `Room` that they act on.

import { instruction } from "./choices.js";
import { h } from "./dom.js";
import { number, t } from "./i18n.js";
import { changeSpeed, speed } from "./motion.js";
import { seatName } from "./names.js";
import { icon } from "./shapes.js";
import { resultPanel } from "./sheet.js";
import { button, iconButton, languageButton, primary } from "./widgets.js";

export function toolbar(screen) {
  const label = `${number(speed())}×`;
  const described = { title: t.speed, "aria-label": `${t.speed} ${label}`, dir: "ltr" };
  return [
    iconButton("sheet", t.scoreSheet, () => screen.showSheet()),
    button("speed", label, changeSpeed, described),
    languageButton(),
    iconButton("leave", t.leave, () => screen.leave()),
  ];
}

export function message(room, frame) {
  if (frame.legal.length) return h("p.yours", {}, instruction(room, frame));
  if ("taker" in frame) return h("p", {}, t.takenBy(seatName(room, frame.taker)));
  if (frame.turn === null || frame.turn === room.seat) return null;
  return h("p", {}, t.theirs[frame.phase](seatName(room, frame.turn)));
}

export function footerButtons(screen) {
  const label = [icon("hint"), screen.isThinking ? t.thinking : t.hint];
  const hint = button("hint", label, () => screen.askHint(), { disabled: !screen.canHint });
  if (!screen.isWatched) return hint;
  const [key, text] = screen.isPaused ? ["play", t.play] : ["pause", t.pause];
  return [
    iconButton(key, text, () => screen.setPaused(!screen.isPaused), { "data-key": "pause" }),
    iconButton("forward", t.forward, () => screen.step(), { disabled: !screen.isPaused }),
    hint,
  ];
}

export function ending(screen) {
  const { room, frame } = screen;
  const isLast = room.is_over && frame.number === room.results.length - 1;
  return resultPanel(room, room.results[frame.number], isLast, [
    isLast
      ? primary("again", t.newMatch, () => screen.leave())
      : primary("next", t.nextHand, () => screen.nextHand()),
    button("replay", t.replay, () => screen.openReplay(frame.number)),
    isLast && button("download", t.download, () => screen.download()),
  ]);
}
