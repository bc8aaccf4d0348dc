import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { env } from "onnxruntime-web";

import { ACTIONS, Bot, viewToRow } from "../dist/bot.js";
import { OPTIONS } from "../dist/row.js";

env.wasm.numThreads = 1;

const CLOSE = 1e-4; // WebAssembly and native code round differently
const SHELEM_HOUSE = {
  target: 330,
  trump_by: "lead",
  made_scores: "bid",
  sweep_scores: "double_bid",
  double_penalty: true,
  all_pass: "dealer_bids",
};
const MATCHES = {
  shelem: [{}, SHELEM_HOUSE],
  "shelem-jokers": [{ target: 400, jokers: true }],
  hokm: [{}, { target: 3, no_trump_calls: true }],
  "hokm-3p": [{ target: 3, players: 3 }],
  "hokm-2p": [{ target: 3, players: 2 }],
};

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));

async function shipped(name) {
  const path = beside(`../../../checkpoints/${name}.onnx`);
  const sidecar = JSON.parse(readFileSync(path.replace(/onnx$/, "json")));
  const model = readFileSync(path);
  return { path, sidecar, model, bot: await Bot.load(model, sidecar) };
}

function assertSamePolicy(found, expected, context) {
  for (const action of ACTIONS) {
    const gap = Math.abs((found.get(action) ?? 0) - (expected[action] ?? 0));
    assert.ok(gap < CLOSE, `${action} is off by ${gap} in ${context}`);
  }
}

/** The moves may differ only where rounding decides: at a tie, or on the edge of a draw. */
async function assertSameMove(bot, { view, level, random, policy, action }, context) {
  const moves = [];
  for (const nudge of [0, -CLOSE, CLOSE]) {
    moves.push(await bot.act(view, level, () => random + nudge));
    if (moves.includes(action)) return;
  }
  const isTie = level === "hard" && Math.abs(policy[moves[0]] - policy[action]) < CLOSE / 10;
  assert.ok(isTie, `${moves[0]} is not ${action} in ${context}`);
}

async function assertReproduces(bot, decision) {
  const context = `${decision.level} ${JSON.stringify(decision.view)}`;
  assert.deepEqual([...viewToRow(decision.view)], decision.row, context);
  assertSamePolicy(await bot.policy(decision.view, decision.level), decision.policy, context);
  await assertSameMove(bot, decision, context);
}

for (const [name, variants] of Object.entries(MATCHES)) {
  const { path, sidecar, bot } = await shipped(name);

  test(`${name}: the sidecar's examples`, async () => {
    assert.ok(sidecar.examples.length > 0);
    for (const { view, row, probabilities, action } of sidecar.examples) {
      const policy = Object.fromEntries(probabilities.map((share, id) => [ACTIONS[id], share]));
      await assertReproduces(bot, { view, row, policy, level: "hard", action: ACTIONS[action] });
    }
  });

  test(`${name}: Python's moves over whole matches`, async (t) => {
    const script = [beside("python_moves.py"), path, sidecar.game];
    const rules = variants.map((options) => JSON.stringify(options));
    const output = execFileSync("python", [...script, ...rules], { maxBuffer: 2 ** 28 });
    const decisions = String(output).trim().split("\n");
    for (const line of decisions) await assertReproduces(bot, JSON.parse(line));
    t.diagnostic(`${decisions.length} decisions`);
  });
}

test("a view that the model cannot play is refused with the cause", async () => {
  const { bot } = await shipped("hokm");
  const view = { format: 1, game: "hokm", seat: 0, dealer: 3, actions: [], by: [] };
  const cards = ["AS", "KS", "QS", "JS", "9S"];
  assert.match(await bot.act({ ...view, cards }), /^trump:[CDHS]$/);
  for (const [change, cause] of [
    [{ game: "shelem" }, /plays hokm, not shelem/],
    [{ format: 2 }, /format must be/],
    [{ rules: { players: 3 }, dealer: 2 }, /knows players=4, not 3/],
    [{ rules: { jokers: true } }, /knows jokers=false, not true/],
    [{ rules: { joker: true } }, /unknown rule "joker"/],
    [{ seat: 4 }, /seat must be/],
    [{ cards: "AS 10S" }, /"10S" is not a card/],
    [{ cards: "AS AS" }, /repeated/],
    [{ actions: ["trump:S"] }, /by needs a seat/],
    [{ actions: ["spades"], by: [0] }, /"spades" is not an action/],
    [{ scores: ["2", 5] }, /scores must/],
  ]) {
    await assert.rejects(bot.act({ ...view, cards, ...change }), cause);
  }
  await assert.rejects(bot.act({ ...view, cards }, "expert"), /unknown level/);
});

test("a cut model or a later format is refused", async () => {
  const { model, sidecar } = await shipped("hokm");
  await assert.rejects(Bot.load(model.subarray(0, 1000), sidecar), /damaged/);
  await assert.rejects(Bot.load(model, { ...sidecar, format: 2 }), /format 2/);
});

test("every value of every option has Python's row, and is played only if it is known", async () => {
  const cases = JSON.parse(execFileSync("python", [beside("python_options.py")]));
  const values = Object.values(OPTIONS).flatMap((all) => all.slice(1));
  assert.equal(cases.length, values.length);
  for (const { view, row } of cases) {
    assert.deepEqual([...viewToRow(view)], row);
    const [[option, value]] = Object.entries(view.rules);
    const { bot, sidecar } = await shipped(view.game);
    if (sidecar.rules[option]?.includes(value)) assert.ok(ACTIONS.includes(await bot.act(view)));
    else await assert.rejects(bot.act(view), new RegExp(`knows ${option}=.*, not ${value}`));
    const unknown = { ...view, rules: { [option]: "never" } };
    assert.throws(() => viewToRow(unknown), new RegExp(`${option} must be one of .*${value}`));
  }
});
