// A shared room before the deal: the code, and the seats to choose from.

import { h, toast } from "./dom.js";
import { t } from "./i18n.js";
import { gameTitle } from "./names.js";
import { placeOf, plate } from "./seats.js";
import { houseRules } from "./sheet.js";
import { button, iconButton, languageButton, nameField, primary } from "./widgets.js";

async function copyLink() {
  // Browsers give the clipboard only to https and localhost; elsewhere, show the link.
  await navigator.clipboard?.writeText(location.href);
  toast(navigator.clipboard ? t.copied : location.href);
}

export function waitingRoom(room, actions) {
  const seat = (held, i) =>
    h(
      `div.seat.${placeOf(room, i, 0)}`,
      {},
      plate(room, i),
      held.name === null && button(`sit:${i}`, t.sitHere, () => actions.sit(i)),
    );
  const tools = h("div.tools", {}, languageButton(), iconButton("leave", t.leave, actions.leave));
  return h(
    "div.lobby.waiting",
    {},
    h("header", {}, h("h1", {}, gameTitle(room)), tools),
    h(
      "section.panel",
      {},
      h(
        "div.invite",
        {},
        h("b.code", { dir: "ltr", "aria-label": t.roomCode }, room.code),
        button("copy", t.copyLink, copyLink),
      ),
      h("p.faint", {}, t.shareCode),
      houseRules(room),
      nameField(actions.rename),
      h("div.felt", {}, room.seats.map(seat)),
      room.seat === null ? h("p", {}, t.pickSeat) : primary("start", t.deal, actions.start),
    ),
  );
}
