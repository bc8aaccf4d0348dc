"""A second opinion on the rules: slow, plain lists of text, and no code shared with the engine.

A hand is a generator. It yields a `Turn`, is sent the action made, and returns the scores by team.
"""

from dataclasses import dataclass

SUITS, RANKS = "CDHS", "23456789TJQKA"
BEST_FIRST = {"saras": "AKQJT98765432", "naras": "23456789TJQKA", "tak-naras": "A23456789TJQK"}
JOKERS = ["RJ", "BJ"]


@dataclass
class Turn:
    seat: int
    phase: str
    legal: list
    hands: list
    hakem: int | None


def full_deck(rules):
    deck = [rank + suit for suit in SUITS for rank in RANKS]
    if rules.game == "shelem" and rules.jokers:
        deck += JOKERS
    if rules.players == 3:
        deck.remove("2C")
    return deck


def suit_of(card, trump):
    return trump if card in JOKERS else card[1]


def worth(card):
    if card in JOKERS:
        return {"RJ": 20, "BJ": 15}[card]
    return {"A": 10, "T": 10, "5": 5}.get(card[0], 0)


def best_card(trick, trump):
    order = BEST_FIRST.get(trump, BEST_FIRST["saras"])
    ranking = [rank + suit_of(trick[0], trump) for rank in order]
    if trump not in BEST_FIRST:
        ranking = JOKERS + [rank + trump for rank in order] + ranking
    return next(card for card in ranking if card in trick)


def play_trick(hands, leader, trump, hakem, opened=()):
    """Gives the taker and the cards. `opened` is the leader's card, if it is already down."""
    trick = list(opened)
    while len(trick) < len(hands):
        seat = (leader + len(trick)) % len(hands)
        following = [
            card
            for card in hands[seat]
            if trick and suit_of(card, trump) == suit_of(trick[0], trump)
        ]
        card = yield Turn(seat, "play", following or hands[seat], hands, hakem)
        hands[seat].remove(card)
        trick.append(card)
    return (leader + trick.index(best_card(trick, trump))) % len(hands), trick


def call_trump(hands, hakem, more=()):
    call = yield Turn(hakem, "trump", [f"trump:{name}" for name in (*SUITS, *more)], hands, hakem)
    return call.removeprefix("trump:")


def bury(hands, seat, count, hakem):
    buried = []
    for _ in range(count):
        buried.append((yield Turn(seat, "bury", hands[seat], hands, hakem)))
        hands[seat].remove(buried[-1])
    return buried


def auction(rules, hands, dealer):
    """Gives the hakem and the bid, or two Nones."""
    least, most = (120, 200) if rules.jokers else (100, 165)
    seat, passed, bidder, bid = dealer, [], None, None
    while len(passed) < (3 if bid or rules.all_pass == "three_passes" else 4) and bid != most:
        seat = (seat + 1) % 4
        if seat in passed:
            continue
        legal = [f"bid:{n}" for n in range(bid + 5 if bid else least, most + 1, 5)]
        if not (rules.all_pass == "dealer_bids" and len(passed) == 3):
            legal.append("pass")
        action = yield Turn(seat, "bid", legal, hands, None)
        if action == "pass":
            passed.append(seat)
        else:
            bidder, bid = seat, int(action.removeprefix("bid:"))
    return bidder, bid


def contract_score(rules, bid, points, defenders_points, tricks):
    total = 200 if rules.jokers else 165
    if tricks == 12 and rules.sweep_scores != "plain":
        return 2 * bid if rules.sweep_scores == "double_bid" else 2 * total
    if bid == total and tricks < 12 and rules.failed_top_bid == "double":
        return -2 * total
    if points >= bid:
        return bid if rules.made_scores == "bid" else points
    return -2 * bid if rules.double_penalty and points < defenders_points else -bid


def shelem_hand(rules, deal, dealer):
    *hands, widow = deal
    hakem, bid = yield from auction(rules, hands, dealer)
    if hakem is None:
        return [0, 0]
    hands[hakem] += widow
    buried = yield from bury(hands, hakem, len(widow), hakem)
    opened = []
    if rules.trump_by == "lead":
        opened.append((yield Turn(hakem, "play", hands[hakem], hands, hakem)))
        hands[hakem].remove(opened[0])
    if opened and opened[0] not in JOKERS:
        trump = opened[0][1]
    else:
        trump = yield from call_trump(hands, hakem)
    ours, theirs = hakem % 2, 1 - hakem % 2
    piles, leader = [[], []], hakem
    piles[ours].append(buried)
    for _ in range(12):
        leader, trick = yield from play_trick(hands, leader, trump, hakem, opened)
        piles[leader % 2].append(trick)
        opened = []
    scores = [sum(5 + sum(map(worth, trick)) for trick in pile) for pile in piles]
    assert sum(scores) == (200 if rules.jokers else 165)
    scores[ours] = contract_score(rules, bid, scores[ours], scores[theirs], len(piles[ours]) - 1)
    return scores


def draw_from_stock(hands, stock, hakem):
    yield from bury(hands, hakem, 3, hakem)
    yield from bury(hands, 1 - hakem, 2, hakem)
    seat = hakem
    while stock:
        first, second = stock.pop(0), stock.pop(0)
        choice = yield Turn(seat, "draw", ["keep", "discard"], hands, hakem)
        hands[seat].append(first if choice == "keep" else second)
        seat = 1 - seat


def hokm_winner(tricks):
    """The team that has won the hand, or None, from the tricks by team."""
    most, next_most = sorted(tricks, reverse=True)[:2]
    if len(tricks) == 2:
        return tricks.index(most) if most == 7 else None
    left = 17 - sum(tricks)
    if most == sum(tricks) == 7 or next_most + left < most:
        return tricks.index(most)
    return tricks.index(min(tricks)) if left == 0 else None


def hokm_hand(rules, deal, dealer):
    players, teams = rules.players, 3 if rules.players == 3 else 2
    hands, hakem = deal[:players], (dealer + 1) % players
    seen = [hands[seat][:5] if seat == hakem else [] for seat in range(players)]
    trump = yield from call_trump(seen, hakem, BEST_FIRST if rules.no_trump_calls else ())
    if players == 2:
        yield from draw_from_stock(hands, deal[2], hakem)
    tricks, leader = [0] * teams, hakem
    while (winner := hokm_winner(tricks)) is None:
        leader, _ = yield from play_trick(hands, leader, trump, hakem)
        tricks[leader % teams] += 1
    scores = [0] * teams
    scores[winner] = 1
    if tricks[winner] == sum(tricks) and rules.kot_scores != "one":
        scores[winner] = 2 if winner == hakem % teams or rules.kot_scores == "two" else 3
    return scores


class Referee:
    """A match over the given deals. `turn` is None once it is won or the deals run out."""

    def __init__(self, rules, dealer, deals, scores):
        self.rules, self.dealer, self.deals = rules, dealer, list(deals)
        self.scores, self.hand_scores, self.winner = list(scores), [], None
        self.deal()

    def deal(self):
        start = shelem_hand if self.rules.game == "shelem" else hokm_hand
        self.hand = start(self.rules, [cards.split() for cards in self.deals.pop(0)], self.dealer)
        self.turn = next(self.hand)

    def play(self, action):
        assert action in self.turn.legal
        try:
            self.turn = self.hand.send(action)
        except StopIteration as end:
            self.score(end.value)

    def score(self, result):
        self.hand_scores.append(tuple(result))
        self.scores = [total + score for total, score in zip(self.scores, result, strict=True)]
        best = max(self.scores)
        if best >= self.rules.target and self.scores.count(best) == 1:
            self.winner = self.scores.index(best)
        if self.winner is not None or not self.deals:
            self.turn = None
            return
        if self.rules.game == "shelem" or not result[self.turn.hakem % len(result)]:
            self.dealer = (self.dealer + 1) % self.rules.players
        self.deal()
