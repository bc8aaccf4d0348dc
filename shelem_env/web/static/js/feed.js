// Following a room on the server: its latest state, and the frames that have not been shown yet.

import { call, complain } from "./api.js";
import { sleep, toast } from "./dom.js";
import { t } from "./i18n.js";

const RETRY_MS = 2000;
const OPENING_MOVES = 4; // a match no older than this is shown from its deal

export class Feed {
  room = null;
  frames = [];
  #after = -1;
  #stop = new AbortController();

  /** `onNews` is called after every reply, and `onLost` if the room cannot be followed. */
  constructor(code, onNews, onLost) {
    Object.assign(this, { path: `rooms/${encodeURIComponent(code)}`, onNews, onLost });
    this.#follow();
  }

  get isClosed() {
    return this.#stop.signal.aborted;
  }

  close() {
    this.#stop.abort();
  }

  async #follow() {
    while (!this.isClosed && !this.room?.is_over) {
      const news = this.room ? `&revision=${this.room.revision}` : "";
      const after = this.#after;
      let reply;
      try {
        reply = await call(`${this.path}?after=${after}${news}`, undefined, this.#stop.signal);
      } catch (error) {
        if (this.isClosed) return;
        if (error.cause !== "offline") return this.onLost(error);
        complain(error);
        await sleep(RETRY_MS);
        continue;
      }
      if (reply.moves < after) return location.reload(); // the server restarted from an older file
      if (!this.room && reply.moves > OPENING_MOVES) reply.frames = reply.frames?.slice(-1);
      this.#accept(reply);
    }
  }

  async post(verb, body = {}) {
    const reply = await call(`${this.path}/${verb}`, body);
    if (reply.revision >= this.room.revision) this.#accept(reply);
  }

  /** Replies to polls and to moves overlap, and may arrive in either order. */
  #accept({ frames = [], ...room }) {
    if (this.isClosed || room.moves < this.#after) return;
    const fault = room.faults?.find((name) => !this.room?.faults?.includes(name));
    if (fault) toast(t.errors[fault]);
    this.room = room;
    this.frames.push(...frames.filter((frame) => frame.moves > this.#after));
    if (frames.length) this.#after = room.moves;
    this.onNews();
  }
}
