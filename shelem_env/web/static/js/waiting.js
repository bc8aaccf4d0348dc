// A shared room before the deal: the code, and the seats to choose from.

import { h, toast } from "./dom.js";
import { showHelp } from "./guide.js";
import { t } from "./i18n.js";
import { gameTitle } from "./names.js";
import { placeOf, plate } from "./seats.js";
import { houseRules } from "./sheet.js";
import { button, iconButton, languageButton, nameField, primary } from "./widgets.js";

const OWN_MACHINE = /^(127\.[\d.]+|0\.0\.0\.0|\[::1?\]|(.+\.)?localhost)$/;

async function copyLink() {
  try {
    await navigator.clipboard.writeText(location.href);
    toast(t.copied);
  } catch {
    toast(location.href); // browsers give the clipboard only to https and localhost
  }
}

function localWarning({ code }) {
  const { protocol, port, pathname, hostname } = location;
  const command = `shelem serve --host 0.0.0.0${["", "8000"].includes(port) ? "" : ` --port ${port}`}`;
  const link = `${protocol}//YOUR-ADDRESS${port && `:${port}`}${pathname}#${code}`;
  const [why, how, then] = t.localLink;
  const typed = (text) => h("code", { dir: "ltr" }, text);
  const words = [h("b", {}, why), " ", how, typed(command), then, typed(link)];
  return OWN_MACHINE.test(hostname) && h("p.local", {}, words);
}

export function waitingRoom(screen) {
  const { room, seating } = screen;
  const seat = ({ name, away }, i) =>
    h(
      `div.seat.${placeOf(room, i, 0)}`,
      {},
      plate(room, i),
      (name === null || away) && button(`sit:${i}`, t.sitHere, () => seating.sit(i)),
    );
  const tools = h(
    "div.tools",
    {},
    iconButton("help", t.howToPlay, () => showHelp(room)),
    languageButton(),
    iconButton("leave", t.leave, () => screen.leave()),
  );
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
        h("b.code", { dir: "ltr", title: t.roomCode }, room.code),
        button("copy", t.copyLink, copyLink),
      ),
      h("p.faint", {}, t.shareCode),
      localWarning(room),
      houseRules(room),
      nameField(() => seating.rename()),
      h("div.felt", {}, room.seats.map(seat)),
      room.seat === null ? h("p", {}, t.pickSeat) : primary("start", t.deal, () => seating.start()),
    ),
  );
}
