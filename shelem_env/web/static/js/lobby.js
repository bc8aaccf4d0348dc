// The first screen: choose a game, its rules and the bots.

import { call, complain } from "./api.js";
import { face } from "./cards.js";
import { joinPanel, matchesPanel, recordPanel } from "./career.js";
import { h, update } from "./dom.js";
import { number, t } from "./i18n.js";
import { botName } from "./names.js";
import { recall, remember } from "./settings.js";
import { button, field, languageButton, nameField, primary } from "./widgets.js";

const EMBLEMS = { shelem: ["5H", "TC", "AD"], hokm: ["QS", "KH", "AS"] };
const USUAL = { game: "shelem", length: "quick", rules: { shelem: {}, hokm: {} }, targets: {} };

export class Lobby {
  choice = { ...structuredClone(USUAL), ...recall("choice", {}) };
  bots = [];

  constructor(root) {
    this.root = root;
    this.open().catch(complain);
  }

  async open() {
    const facts = await call("lobby");
    await this.findBots();
    this.facts = facts;
    this.draw();
  }

  close() {
    this.isClosed = true;
  }

  get rules() {
    return this.choice.rules[this.choice.game];
  }

  get targets() {
    const { game, targets } = this.choice;
    const full = this.facts.targets[this.rules.jokers ? "jokers" : game];
    return { quick: game === "hokm" ? 3 : 615, full, custom: targets[game] ?? full };
  }

  /** The bot chosen for a role, if it knows these rules, or else the first that does. */
  bot(role) {
    return this.bots.includes(this.choice[role]) ? this.choice[role] : this.bots[0];
  }

  async findBots() {
    const asked = (this.asked = call("bots", { game: this.choice.game, rules: this.rules }));
    const bots = await asked;
    if (asked === this.asked) this.bots = bots;
  }

  async set(object, name, value) {
    object[name] = value;
    remember("choice", this.choice);
    this.draw();
    await this.findBots().catch(complain);
    this.draw();
  }

  async begin(mode) {
    if (!this.root.querySelector("form").reportValidity()) return;
    const players = this.rules.players ?? 4;
    const role = (seat) => (players === 4 && seat % 2 === 0 ? "partner" : "opponents");
    try {
      const room = await call("rooms", {
        game: this.choice.game,
        rules: { ...this.rules, target: this.targets[this.choice.length] },
        mode,
        name: recall("name", ""),
        bots: Array.from({ length: players }, (_, seat) => this.bot(role(seat))),
        adviser: this.bot("adviser"),
      });
      location.hash = room.code;
    } catch (error) {
      complain(error);
    }
  }

  draw() {
    if (this.isClosed || !this.facts) return;
    const title = h("div", {}, h("h1", {}, t.title), h("p", {}, t.tagline));
    const side = [joinPanel(), matchesPanel(this.facts.matches), recordPanel(this.facts.rivals)];
    update(
      this.root,
      h(
        "div.lobby",
        {},
        h("header", {}, title, languageButton()),
        this.form(),
        h("aside", {}, side),
      ),
    );
  }

  form() {
    const disabled = !this.bots.length;
    const games = Object.keys(EMBLEMS).map((game) => [
      game,
      h("span.emblem", { "aria-hidden": "true" }, EMBLEMS[game].map(face)),
      h("b", {}, t.games[game]),
      h("small", {}, t.blurbs[game]),
    ]);
    const lengths = Object.entries(this.targets).map(([length, target]) => [
      length,
      h("b", {}, t.lengths[length]),
      length !== "custom" && h("small", {}, t.upTo(target)),
    ]);
    return h(
      "form.panel.setup",
      { onsubmit: (event) => event.preventDefault() },
      this.radios(t.game, this.choice, "game", games),
      this.radios(t.length, this.choice, "length", lengths),
      this.choice.length === "custom" && this.targetField(),
      this.playersField(),
      h(
        "div.fields",
        {},
        this.botField("opponents"),
        (this.rules.players ?? 4) === 4 && this.botField("partner"),
        this.botField("adviser"),
        nameField(),
      ),
      this.houseRules(),
      disabled && h("p.warning", {}, t.noBots),
      h(
        "div.starts",
        {},
        primary("solo", t.playNow, () => this.begin("solo"), { disabled }),
        button("shared", t.withFriends, () => this.begin("shared"), { disabled }),
        button("watch", t.watchBots, () => this.begin("watch"), { disabled }),
      ),
    );
  }

  /** Each choice is its value followed by its label. The first is the default. */
  radios(legend, object, name, choices) {
    const radio = ([value, ...label]) =>
      h(
        "label.tile",
        { "data-choice": `${name}:${value}` },
        h("input.unseen", {
          type: "radio",
          name,
          "data-key": `${name}:${value}`,
          checked: value === (object[name] ?? choices[0][0]),
          onchange: () => this.set(object, name, value),
        }),
        label,
      );
    return h("fieldset", {}, h("legend", {}, legend), h("div.tiles", {}, choices.map(radio)));
  }

  playersField() {
    const { players } = this.facts.options[this.choice.game];
    const choices = players?.map((count) => [count, h("b", {}, number(count))]);
    return choices && this.radios(t.players, this.rules, "players", choices);
  }

  targetField() {
    const oninput = ({ target: input }) => {
      if (input.validity.valid) this.choice.targets[this.choice.game] = input.valueAsNumber;
      remember("choice", this.choice);
    };
    const limits = { type: "number", min: 1, max: 99999, required: true };
    const input = h("input", {
      ...limits,
      "data-key": `target:${this.choice.game}`,
      value: this.targets.custom,
      oninput,
    });
    return field(t.target, input);
  }

  botField(role) {
    const options = this.bots.map((bot) =>
      h("option", { value: bot, "data-key": bot, selected: bot === this.bot(role) }, botName(bot)),
    );
    const onchange = (event) => this.set(this.choice, role, event.target.value);
    return field(t[role], h("select", { "data-key": role, onchange }, options));
  }

  /** A box for each value but the default. Ticking one clears its option's others. */
  houseRules() {
    const { players, ...options } = this.facts.options[this.choice.game];
    const rules = Object.entries(options).flatMap(([name, [usual, ...others]]) =>
      others.map((value) => ({ name, usual, value, isOn: this.rules[name] === value })),
    );
    const inUse = rules.filter(({ isOn }) => isOn).length;
    const box = ({ name, usual, value, isOn }) =>
      h(
        "label.check",
        {},
        h("input", {
          type: "checkbox",
          "data-key": `${name}:${value}`,
          checked: isOn,
          onchange: (event) => this.set(this.rules, name, event.target.checked ? value : usual),
        }),
        t.options[name][value],
      );
    return h(
      "details",
      { "data-key": "rules", open: this.root.querySelector("details")?.open },
      h("summary", {}, t.houseRules, inUse > 0 && h("span.tag", {}, number(inUse))),
      rules.map(box),
    );
  }
}
