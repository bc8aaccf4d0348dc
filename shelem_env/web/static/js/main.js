// Chooses the screen: the lobby, or with #CODE in the address, a room.

import { drawTrouble } from "./api.js";
import { closeDialog } from "./dialog.js";
import "./gesture.js";
import { Lobby } from "./lobby.js";
import { Room } from "./room.js";

const root = document.querySelector("main");
let screen;

function route() {
  screen?.close();
  closeDialog();
  root.replaceChildren();
  const code = location.hash.slice(1);
  screen = code ? new Room(root, code) : new Lobby(root);
}

function redraw() {
  screen.draw();
  drawTrouble();
}

addEventListener("hashchange", route);
addEventListener("pagehide", () => screen.close());
addEventListener("pageshow", (event) => event.persisted && route());
addEventListener("redraw", redraw);
addEventListener("keydown", (event) => screen.onKey?.(event));
route();
