// A room: shows the server's frames at a human pace, and sends the viewer's moves.

import { call, complain } from "./api.js";
import { choicePanel, instruction } from "./choices.js";
import { ending, footerButtons, message, toolbar } from "./controls.js";
import { h, speak, update } from "./dom.js";
import { Feed } from "./feed.js";
import { hintLine } from "./hints.js";
import { t } from "./i18n.js";
import { gather, pause } from "./motion.js";
import { moveText } from "./names.js";
import { Replay } from "./replay.js";
import { recall } from "./settings.js";
import { scoreSheet } from "./sheet.js";
import { endsTrick, isSettled, Stage, ungathered } from "./stage.js";
import { waitingRoom } from "./waiting.js";
import { closeDialog, keyLegend, showDialog } from "./widgets.js";

const BEAT_MS = { bid: 750, bury: 250, trump: 900, draw: 450, play: 600, over: 0 };
const TRICK_MS = 850;
const WATCHED_RESULT_MS = 4000;
const LONG_BACKLOG = 20;

export class Room {
  frame = null;
  selected = [];

  constructor(root, code) {
    this.root = root;
    this.feed = new Feed(
      code,
      () => this.onNews(),
      (error) => this.giveUp(error),
    );
  }

  get room() {
    return this.feed.room;
  }

  get isWatched() {
    return this.room.mode === "watch";
  }

  /** Whether the frame on show is the server's present position, with a move due. */
  get isLive() {
    return !this.isShowing && !this.isSending && !this.replay && this.frame?.turn != null;
  }

  close() {
    this.feed.close();
  }

  giveUp(error) {
    complain(error);
    location.replace("#");
  }

  onNews() {
    if (this.room.started && !this.room.admitted) this.giveUp({ cause: "started" });
    else if (this.feed.frames.length && !this.isShowing) this.showFrames();
    else this.draw();
  }

  async showFrames() {
    this.isShowing = true;
    while (this.feed.frames.length && !this.feed.isClosed)
      await this.show(this.feed.frames.shift());
    this.isShowing = false;
    this.draw();
    if (this.feed.isClosed || this.replay) return;
    if (this.frame.legal.length) speak(instruction(this.room, this.frame));
    if (document.activeElement === document.body) this.stage.moveFocus(1);
    if (this.isWatched && !this.isPaused) this.step();
  }

  async show(frame) {
    const before = this.frame;
    const isOwnMove = frame.last_move?.[0] === this.room.seat;
    if (before && !isOwnMove && !this.isPaused && this.feed.frames.length < LONG_BACKLOG) {
      await pause(BEAT_MS[before.phase]);
    }
    if (frame.last_move) speak(moveText(this.room, frame.last_move));
    if (before && endsTrick(frame)) {
      this.present(ungathered(frame, before));
      await pause(TRICK_MS);
      if (!this.replay) await gather(this.stage.element, frame.last_taker);
    }
    this.present(frame);
    if (frame.phase === "over" && this.feed.frames.length) {
      await new Promise((resolve) => {
        this.nextHand = resolve;
        if (!this.replay) this.stage.moveFocus(1);
        if (this.isWatched) pause(WATCHED_RESULT_MS).then(() => this.isPaused || resolve());
      });
    }
  }

  present(frame) {
    Object.assign(this, { frame, selected: [], hint: null });
    this.draw();
  }

  async post(verb, body) {
    this.isSending = true;
    await this.feed.post(verb, body).catch(complain);
    this.isSending = false;
    this.draw();
  }

  send(actions) {
    if (this.isLive) this.post("play", { moves: this.frame.moves, actions });
  }

  pick(card) {
    if (this.frame.phase !== "bury") return this.send([card]);
    const others = this.selected.filter((chosen) => chosen !== card);
    const isNew = others.length === this.selected.length;
    this.selected = isNew ? [...others, card].slice(-this.frame.to_bury) : others;
    this.draw();
  }

  async step() {
    if (this.isShowing || this.room.is_over) return;
    const moves = this.room.moves;
    await this.feed.post("step", { moves }).catch((error) => {
      if (error.cause !== "stale") this.setPaused(true);
    });
  }

  setPaused(isPaused) {
    this.isPaused = isPaused;
    this.draw();
    if (isPaused) return;
    this.nextHand?.();
    this.step();
  }

  get canHint() {
    return this.isLive && (this.isWatched ? this.isPaused : this.frame.turn === this.room.seat);
  }

  async askHint() {
    if (!this.canHint || this.isThinking) return;
    this.isThinking = true;
    this.draw();
    const hint = await call(`${this.feed.path}/hint`, { moves: this.frame.moves }).catch(complain);
    this.isThinking = false;
    if (hint?.moves === this.frame.moves) {
      this.hint = hint;
      if (this.frame.phase === "bury") this.selected = hint.best;
    }
    this.draw();
  }

  async openReplay(hand) {
    const frames = await call(`${this.feed.path}/hands/${hand}`).catch(complain);
    if (!frames) return;
    closeDialog();
    this.isPaused = this.isWatched;
    const close = () => {
      this.replay = null;
      this.draw();
    };
    this.replay = new Replay(frames, () => this.draw(), close);
    this.draw();
  }

  async download() {
    const record = await call(`${this.feed.path}/record`).catch(complain);
    if (!record) return;
    const href = URL.createObjectURL(new Blob([JSON.stringify(record)]));
    h("a", { href, download: `${this.room.rules.game}-${this.room.code}.json` }).click();
  }

  async leave() {
    this.feed.close();
    if (this.room.mode === "shared" && this.room.seat !== null) {
      await call(`${this.feed.path}/leave`, {}).catch(complain);
    }
    location.hash = "";
  }

  onKey(event) {
    const isTaken = event.ctrlKey || event.metaKey || event.altKey;
    if (isTaken || !this.stage || document.querySelector("dialog").open) return;
    const action = {
      ArrowLeft: () => this.stage.moveFocus(-1),
      ArrowRight: () => this.stage.moveFocus(1),
      ArrowUp: () => this.stage.options().at(-1)?.focus(),
      ArrowDown: () => this.stage.options().at(0)?.focus(),
      KeyH: () => this.askHint(),
      KeyS: () => this.showSheet(),
    }[event.code]; // by position, so that a Persian layout works too
    if (this.replay?.onKey(event)) return event.preventDefault();
    if (!action) return;
    event.preventDefault();
    action();
  }

  sheet() {
    const shown = this.room.results.slice(0, this.frame.number + Number(isSettled(this.frame)));
    return scoreSheet(this.room, shown, (this.replay ?? this).frame.auction, (hand) =>
      this.openReplay(hand),
    );
  }

  showSheet() {
    showDialog(t.scoreSheet, this.sheet());
  }

  draw() {
    if (this.feed.isClosed || !this.room) return;
    if (!this.room.started) return this.drawWaitingRoom();
    if (!this.frame) return;
    this.stage ??= new Stage(this.root);
    const shared = {
      tools: toolbar(this),
      aside: [h("h2", {}, t.scoreSheet), this.sheet(), keyLegend()],
    };
    if (this.replay) {
      return this.stage.draw(this.room, this.replay.frame, {
        ...shared,
        ...this.replay.parts(this.room),
      });
    }
    const frame = this.isShowing ? { ...this.frame, legal: [] } : this.frame;
    const input = {
      selected: this.selected,
      hint: this.hint,
      pick: (card) => this.pick(card),
      send: (actions) => this.send(actions),
    };
    this.stage.draw(this.room, frame, {
      ...shared,
      input,
      overlay: isSettled(this.frame) ? ending(this) : choicePanel(this.room, frame, input),
      message: this.hint ? hintLine(this.hint) : message(this.room, frame),
      controls: footerButtons(this),
    });
  }

  drawWaitingRoom() {
    const sit = (seat) => this.post("sit", { seat, name: recall("name", "") });
    const actions = {
      sit,
      rename: () => this.room.seat === null || sit(this.room.seat),
      start: () => this.post("start"),
      leave: () => this.leave(),
    };
    update(this.root, waitingRoom(this.room, actions));
  }
}
