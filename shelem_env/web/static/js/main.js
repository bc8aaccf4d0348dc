// Chooses the screen: the lobby, or with #CODE in the address, a room.

import { Lobby } from "./lobby.js";
import { Room } from "./room.js";
import { closeDialog } from "./widgets.js";

const root = document.querySelector("main");
let screen;

function route() {
  screen?.close();
  closeDialog();
  root.replaceChildren();
  const code = location.hash.slice(1);
  screen = code ? new Room(root, code) : new Lobby(root);
}

addEventListener("hashchange", route);
addEventListener("redraw", () => screen.draw());
addEventListener("keydown", (event) => screen.onKey?.(event));
route();
