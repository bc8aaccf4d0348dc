/** A bot that plays an exported model, offline, in a browser or in Node. */

import { InferenceSession, Tensor } from "onnxruntime-web";

import { ACTIONS, isCard } from "./actions.js";
import { fullRules, viewToRow, type View } from "./row.js";

export { ACTIONS, actionId } from "./actions.js";
export { viewToRow, type Rules, type View } from "./row.js";

export type Level = "easy" | "medium" | "hard";

interface Sampling {
  temperature: number;
  card_floor: number;
  call_floor: number;
}

/** The parts of MODEL.json that playing needs. */
export interface Sidecar {
  format: number;
  game: string;
  sha256: string;
  /** By option: the values that the model knows. */
  rules: Record<string, unknown[]>;
  levels: Record<string, Sampling>;
}

/** Actions as text, by ascending id, each with its probability. */
export type Policy = Map<string, number>;

export class Bot {
  private constructor(
    private readonly session: InferenceSession,
    private readonly sidecar: Sidecar,
  ) {}

  /** From the bytes of MODEL.onnx and the parsed MODEL.json. */
  static async load(model: Uint8Array<ArrayBuffer>, sidecar: Sidecar): Promise<Bot> {
    if (sidecar.format !== 1) throw new Error(`cannot read a model of format ${sidecar.format}.`);
    const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", model));
    const sha256 = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
    if (sha256 !== sidecar.sha256)
      throw new Error("the model is damaged, or is not this sidecar's.");
    return new Bot(await InferenceSession.create(model), sidecar);
  }

  /** A move, such as "AS" or "bid:120", for the view's seat, which must be on turn. */
  async act(view: View, level: Level = "hard", random = Math.random): Promise<string> {
    if (level === "hard") return (await this.run(view)).best;
    const policy = [...(await this.policy(view, level))];
    let left = random();
    return (policy.find(([, share]) => (left -= share) < 0) ?? policy.at(-1)!)[0];
  }

  /** The model's own probabilities for "hard"; for other levels, those that `act` draws from. */
  async policy(view: View, level: Level = "hard"): Promise<Policy> {
    const { policy } = await this.run(view);
    if (level === "hard") return policy;
    const sampling = this.sidecar.levels[level];
    if (!sampling) throw new Error(`unknown level "${level}". Choose from: easy, medium, hard.`);
    return flattened(policy, sampling);
  }

  private async run(view: View): Promise<{ best: string; policy: Policy }> {
    const row = viewToRow(view);
    this.checkRules(view);
    const input = { view: new Tensor("int32", row, [1, row.length]) };
    const { action, probabilities } = await this.session.run(input, ["action", "probabilities"]);
    const shares = Array.from(probabilities!.data as Float32Array);
    return {
      best: ACTIONS[Number(action!.data[0])]!,
      policy: new Map(shares.flatMap((share, id) => (share > 0 ? [[ACTIONS[id]!, share]] : []))),
    };
  }

  private checkRules(view: View): void {
    const { game, rules: known } = this.sidecar;
    if (view.game !== game) throw new Error(`this model plays ${game}, not ${view.game}.`);
    const usual = fullRules({ ...view, rules: {} });
    for (const [option, value] of Object.entries(fullRules(view))) {
      const values = known[option] ?? [usual[option]];
      if (option !== "target" && !values.includes(value)) {
        throw new Error(`this model knows ${option}=${values.join(" or ")}, not ${value}.`);
      }
    }
  }
}

/** Drop the moves far below the best one, and even out the rest. */
function flattened(policy: Policy, { temperature, card_floor, call_floor }: Sampling): Policy {
  const floor = [...policy.keys()].some(isCard) ? card_floor : call_floor;
  const least = floor * Math.max(...policy.values());
  const weights = [...policy]
    .filter(([, share]) => share >= least)
    .map(([action, share]) => [action, share ** (1 / temperature)] as const);
  const total = weights.reduce((sum, [, weight]) => sum + weight, 0);
  return new Map(weights.map(([action, weight]) => [action, weight / total]));
}
