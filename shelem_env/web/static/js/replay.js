// Stepping through a finished hand with every card face up.

import { h } from "./dom.js";
import { t } from "./i18n.js";
import { moveText } from "./names.js";
import { resultPanel } from "./result.js";
import { endsTrick, ungathered } from "./stage.js";
import { iconButton } from "./widgets.js";

export class Replay {
  step = 0;

  constructor(frames, redraw, close) {
    const last = frames.at(-1); // its trick is shown lying, and then the sum
    Object.assign(this, { frames: [...frames, { ...last, last_move: null }], redraw, close });
  }

  get frame() {
    const frame = this.frames[this.step];
    return endsTrick(frame) ? ungathered(frame, this.frames[this.step - 1]) : frame;
  }

  go(step) {
    this.step = Math.min(Math.max(step, 0), this.frames.length - 1);
    this.redraw();
  }

  onKey({ code }) {
    const steps = { ArrowLeft: this.step - 1, ArrowRight: this.step + 1, Home: 0, End: Infinity };
    if (code in steps) this.go(steps[code]);
    else if (code === "Escape") this.close();
    else return false;
    return true;
  }

  parts(room) {
    const { frame } = this;
    const isEnd = this.step === this.frames.length - 1;
    const caption = frame.last_move ? moveText(room, frame) : isEnd ? t.theSum : t.dealt;
    const progress = `${t.replay}: ${t.outOf(this.step, this.frames.length - 1)}`;
    return {
      message: h("p", {}, caption),
      note: h("p", {}, progress),
      overlay: isEnd && resultPanel(room, room.results[frame.number], false, null),
      controls: [
        h(
          "div.tools",
          { dir: "ltr" },
          iconButton("first", t.first, () => this.go(0)),
          iconButton("back", t.back, () => this.go(this.step - 1)),
          iconButton("forward", t.forward, () => this.go(this.step + 1)),
          iconButton("last", t.last, () => this.go(Infinity)),
        ),
        iconButton("close", t.close, this.close, { is: { round: true, primary: true } }),
      ],
    };
  }
}
