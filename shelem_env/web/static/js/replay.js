// Stepping through a finished hand with every card face up.

import { h } from "./dom.js";
import { t } from "./i18n.js";
import { moveText } from "./names.js";
import { endsTrick, ungathered } from "./stage.js";
import { iconButton } from "./widgets.js";

export class Replay {
  step = 0;

  constructor(frames, redraw, close) {
    Object.assign(this, { frames, redraw, close });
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
    const { last_move: move } = this.frame;
    const progress = `${t.replay}: ${t.outOf(this.step, this.frames.length - 1)}`;
    return {
      message: [h("p", {}, move ? moveText(room, move) : t.dealt), h("small", {}, progress)],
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
