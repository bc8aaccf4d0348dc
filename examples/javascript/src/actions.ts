/** Actions as text and as ids. An id never changes its meaning. */

const SUITS = [..."CDHS"];
const PLAIN_CARDS = SUITS.flatMap((suit) => [..."23456789TJQKA"].map((rank) => rank + suit));
const JOKERS = ["BJ", "RJ"];
const bids = (first: number, count: number) =>
  Array.from({ length: count }, (_, i) => `bid:${first + 5 * i}`);

/** By id. */
export const ACTIONS: readonly string[] = [
  ...PLAIN_CARDS,
  ...SUITS.map((suit) => `trump:${suit}`),
  "pass",
  ...bids(100, 14),
  ...JOKERS,
  ...bids(170, 7),
  ...["saras", "naras", "tak-naras"].map((call) => `trump:${call}`),
  "keep",
  "discard",
];

export const isCard = (text: string) => PLAIN_CARDS.includes(text) || JOKERS.includes(text);

export function actionId(text: string): number {
  const id = ACTIONS.indexOf(text);
  if (id < 0) throw new Error(`"${text}" is not an action such as AS, TH, bid:120 or trump:S.`);
  return id;
}
