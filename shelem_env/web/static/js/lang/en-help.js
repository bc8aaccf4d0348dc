// How to play, and guidance by phase. `r` is the rules in force; a section is a title and sentences.

const TRICKS = [
  "Tricks",
  "The hakem leads any card, and play goes round to the right.",
  "You must follow the suit led if you can; otherwise play anything.",
  "The highest trump takes the trick, or without one the highest card of the suit led.",
  "Aces are high. Whoever takes a trick leads the next.",
];

const shelem = (r) => [
  [
    "The aim",
    "You and the partner opposite you take tricks for their points.",
    `The first side to reach ${r.target} wins the match.`,
  ],
  [
    "Points",
    "Each ace and ten is worth 10, each five 5, and each trick 5.",
    r.jokers && "The red joker is worth 20 and the black 15. They are the two highest trumps.",
    `A hand holds ${r.top} points.`,
  ],
  [
    "The auction",
    `Each player gets twelve cards, and ${r.widow} lie face down: the widow.`,
    `In turn, bid the points that your side will take, from ${r.least} to ${r.top} in fives,`,
    "or pass and stay out. The highest bidder is the hakem.",
    {
      redeal: "If all four pass, the hand is thrown in.",
      dealer_bids: "If the first three pass, the dealer must bid.",
      three_passes: "If the first three pass, the hand is thrown in.",
    }[r.all_pass],
  ],
  [
    "The burial and trump",
    `The hakem takes up the widow and buries any ${r.widow} cards.`,
    "They count as one trick for the hakem's side, with their points.",
    r.trump_by === "lead"
      ? "The suit of the hakem's first card is trump."
      : "The hakem then names the trump suit.",
    r.trump_by === "lead" && r.jokers && "If that card is a joker, the hakem names the suit.",
  ],
  TRICKS,
  [
    "The score",
    "The other side, the defenders, always scores the points it took.",
    "If the hakem's side takes at least its bid, it scores",
    r.made_scores === "bid" ? "the bid." : "all that it took.",
    "If it falls short, it loses the bid.",
    r.double_penalty && "That is doubled if it took less than the defenders.",
    {
      double_total: `All twelve tricks score ${2 * r.top} for the hakem's side.`,
      double_bid: "All twelve tricks score twice the bid for the hakem's side.",
    }[r.sweep_scores],
    `A bid of ${r.top}, called shelem, promises every trick.`,
    r.failed_top_bid === "double" && `Failing it costs ${2 * r.top}.`,
  ],
  [
    "Advice",
    "Bid on aces and a long suit, not on hopes for the widow.",
    "Bury a short suit so that you can trump it.",
    "Drop tens and fives on tricks that partner is sure to take.",
  ],
];

const hokm = (r) => [
  [
    "The aim",
    r.players === 4 ? "You and the partner opposite you are a side." : "Everyone plays alone.",
    r.players === 3 ? "Take the most tricks to win a hand." : "Take seven tricks to win a hand.",
    `The first to a score of ${r.target} wins the match.`,
  ],
  [
    "Trump",
    "One player, the hakem, sees five cards and names the trump suit.",
    r.no_trump_calls &&
      "Or the hakem plays without trump: saras (ace high), naras (2 best, ace worst) or tak-naras (ace best, then 2, 3 and so on).",
    r.players === 4 && "Everyone is then dealt up to thirteen cards.",
    r.players === 3 &&
      "Everyone is then dealt up to seventeen cards; the two of clubs is left out.",
  ],
  r.players === 2 && [
    "The draw",
    "Of their five cards the hakem discards three, and the other player two. They then draw in turn.",
    "Look at the top card: keep it and discard the next, or discard it and keep the next.",
    "That leaves thirteen cards each.",
  ],
  TRICKS,
  [
    "The score",
    r.players === 3
      ? "A player scores 1 as soon as no rival can draw level. If two finish level on the most tricks, the third scores."
      : "The hand stops at the seventh trick for one side, which scores 1.",
    "Taking the first seven tricks is a kot, which scores",
    {
      two_three: "2 for the hakem's side, or 3 against the hakem.",
      two: "2.",
      one: "1, like any hand.",
    }[r.kot_scores],
    "A hakem who wins stays hakem. Otherwise the player on the right takes over.",
  ],
  [
    "Advice",
    "Choose a long suit as trump, even a low one, and count the trumps as they fall.",
    r.players === 4 && "Do not overtake partner's winning card.",
  ],
];

export const help = { shelem, hokm };

export const guide = {
  bid: (r) =>
    `A bid promises that many of the ${r.top} points. Without aces and a long suit, pass.`,
  mustBid: (r) =>
    `A bid promises that many of the ${r.top} points. With weak cards, bid the least.`,
  bury: () => "Buried points count for you. Bury a short suit, to trump it later.",
  discard: () => "Keep trumps and aces. You will draw up to thirteen cards.",
  trump: () => "Trumps beat every other suit. Your longest suit is usually best.",
  jokerTrump: () => "Your joker leads the suit that you name. Your longest is usually best.",
  draw: () => "Keep trumps and high cards. If you discard, you must take the next.",
  leadTrump: () => "Trumps beat every other suit, so lead your longest.",
  lead: () => "Lead any card, and the others must follow suit. Unsure? Ask for a hint.",
  play: (r) =>
    r.game === "shelem"
      ? "Follow suit if you can. Give tens and fives to partner's tricks, not theirs."
      : "Follow suit if you can. If you cannot, a trump beats every other suit.",
  watch_bid: () => "The highest bidder becomes hakem, takes the widow and chooses trump.",
  watch_bury: (r) =>
    r.game === "shelem"
      ? `The hakem takes the widow and buries ${r.widow} cards, whose points are that side's.`
      : "Each player discards, and then draws up to thirteen cards.",
  watch_trump: () => "The hakem chooses trump: the suit that beats all others in this hand.",
  watch_draw: () => "Each turn keeps one card of two, until you both hold thirteen.",
  watch_play: (r) =>
    r.game === "shelem"
      ? "Aces and tens are worth 10, fives 5, and each trick 5."
      : r.players === 3
        ? "Take more tricks than either rival can reach."
        : "The first to seven tricks wins the hand.",
};
