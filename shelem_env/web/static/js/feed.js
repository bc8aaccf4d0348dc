// Following a match on the server: its latest state, and the frames that have not been shown yet.

import { call } from "./api.js";
import { toast } from "./dom.js";
import { t } from "./i18n.js";

const POLL_MS = 10000; // as long as the server holds a poll without news
const OVERDUE_MS = 2000;

export class Feed {
  room = null;
  frames = [];
  #code;
  #after = -1;
  #stop = new AbortController();
  #poll = null;
  #move = null;

  /** `onNews` is called after every reply, and `onLost` if the room cannot be followed. */
  constructor(code, onNews, onLost) {
    this.#code = code;
    Object.assign(this, { onNews, onLost });
    this.#follow();
  }

  get isClosed() {
    return this.#stop.signal.aborted;
  }

  /** Once the match is known it is named by its id, so that no request strays into a rematch. */
  get path() {
    return `rooms/${encodeURIComponent(this.room?.id ?? this.#code)}`;
  }

  close() {
    for (const each of [this.#stop, this.#poll?.stop, this.#move?.stop]) each?.abort();
  }

  async #follow() {
    let isInDoubt = true; // then the server is asked to answer at once
    while (!this.isClosed && (!this.room?.is_over || this.room.mode === "shared")) {
      const [after, revision, stop] = [this.#after, this.room?.revision, new AbortController()];
      const query = isInDoubt ? `after=${after}` : `after=${after}&revision=${revision}`;
      const limits = isInDoubt ? {} : { wait: POLL_MS, tries: 1 };
      this.#poll = { revision, stop };
      try {
        const reply = await call(`${this.path}?${query}`, null, { signal: stop.signal, ...limits });
        if (reply.moves < after) return location.reload(); // the server has an older file
        isInDoubt = false;
        this.#accept(reply);
      } catch (error) {
        if (!["offline", "dropped"].includes(error.cause)) return this.onLost(error);
        isInDoubt = true;
      }
    }
  }

  /** A request about the match that leaves it as it is. */
  ask(verb, body, options) {
    return call(`${this.path}/${verb}`, body, { signal: this.#stop.signal, ...options });
  }

  async post(verb, body = {}, options = {}) {
    const reply = await this.ask(verb, body, options);
    if (reply.revision >= this.room.revision) this.#accept(reply);
    const { revision, stop } = this.#poll; // it owes us this news too, unless it hangs
    if (revision < reply.revision) setTimeout(() => stop.abort(), OVERDUE_MS);
  }

  /** Sends a move until it is seen to be made. It names its position, so it is made only once. */
  async move(verb, body) {
    const stop = new AbortController();
    this.#move = { moves: body.moves, stop };
    try {
      await this.post(verb, body, {
        signal: stop.signal,
        trouble: verb === "play" ? "move" : null,
      });
    } catch (error) {
      if (["stale", "over"].includes(error.cause)) this.#poll.stop.abort();
      else if (error.cause !== "dropped") throw error;
    }
  }

  /** Replies to polls and to moves overlap, and may arrive in either order. */
  #accept({ frames = [], ...room }) {
    if (this.isClosed || room.moves < this.#after) return;
    const fault = room.faults?.find((name) => !this.room?.faults?.includes(name));
    if (fault) toast(t.errors[fault]);
    this.room = room;
    this.frames.push(...frames.filter((frame) => frame.moves > this.#after));
    if (frames.length) this.#after = room.moves;
    const { moves, stop } = this.#move ?? {};
    if (moves < room.moves) setTimeout(() => stop.abort(), OVERDUE_MS);
    this.onNews();
  }
}
