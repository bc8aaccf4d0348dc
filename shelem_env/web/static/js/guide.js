// Teaching: how to play under the rules in force, and a line of guidance in each phase.

import { showDialog } from "./dialog.js";
import { h } from "./dom.js";
import { t } from "./i18n.js";
import { recall, remember } from "./settings.js";
import { houseRules } from "./sheet.js";
import { checkbox } from "./widgets.js";

const DECKS = {
  plain: { widow: 4, least: 100, top: 165 },
  jokers: { widow: 6, least: 120, top: 200 },
};

/** The rules, with the numbers that follow from them. */
const factsOf = (rules) => ({ ...rules, ...DECKS[rules.jokers ? "jokers" : "plain"] });

/** Guidance is on until a match is finished, unless the player has said. */
export const isGuided = () => recall("guide") ?? !recall("hasFinished");
export const graduate = () => remember("hasFinished", true);

export const guideBox = () =>
  checkbox("guide", t.guideMe, isGuided(), (isOn) => {
    remember("guide", isOn);
    dispatchEvent(new Event("redraw"));
  });

/** `topic` is what the viewer must do, or the phase that they are watching. */
export const guidance = (rules, topic) => isGuided() && t.guide[topic]?.(factsOf(rules));

/** `table` has `rules`, and lists those that are not the usual as `house_rules`. */
export function showHelp(table) {
  const { game } = table.rules;
  const section = ([title, ...lines]) => [
    h("h3", {}, title),
    h("p", {}, lines.filter(Boolean).join(" ")),
  ];
  showDialog(() => [
    t.howToPlayGame(t.games[game]),
    h(
      "div.help",
      {},
      t.help[game](factsOf(table.rules)).filter(Boolean).map(section),
      h("h3", {}, t.rulesInForce),
      houseRules(table) || h("p", {}, t.noHouseRules),
      guideBox(),
    ),
  ]);
}
