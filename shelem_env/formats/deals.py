"""Deals as users write them, and as the engine's deck."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from ..rules import Rules, rule_set
from .documents import as_list
from .notation import CARD_TEXTS, cards_text, members, parse_cards


@lru_cache(maxsize=256)
def _deck(rules: Rules) -> frozenset[int]:
    return frozenset(members(rule_set(rules)[0].deck))


@lru_cache(maxsize=256)
def _parts(rules: Rules) -> dict[str, int]:
    sizes = rule_set(rules)[0]
    parts = {f"seat {seat}": int(sizes.dealt_size) for seat in range(rules.players)}
    if rest := int(sizes.deck).bit_count() - sum(parts.values()):
        parts["the widow" if rules.game == "shelem" else "the stock"] = rest
    return parts


def check_cards(rules: Rules, cards: Sequence[int], *, whole_deck: bool = False) -> None:
    """Refuse a card that is repeated or not in use, and if asked one that is missing."""
    deck = _deck(rules)
    if len(deck.intersection(cards)) == len(cards) and (len(cards) == len(deck) or not whole_deck):
        return
    faults = [f"{CARD_TEXTS[c]} is repeated" for c, n in Counter(cards).items() if n > 1][:4]
    faults += [f"{CARD_TEXTS[c]} is not in this game's deck" for c in sorted(set(cards) - deck)]
    if whole_deck:
        faults += [f"{CARD_TEXTS[c]} is missing" for c in sorted(deck - set(cards))][:4]
    if faults:
        raise ValueError("; ".join(faults) + ".")


def parse_deal(rules: Rules, deal: object) -> bytes:
    """The deck for a deal: one list of cards a seat, then the widow or stock."""
    parts, given = _parts(rules), as_list(deal, "a deal")
    if len(given) != len(parts):
        raise ValueError(
            f"a deal has {len(parts)} lists of cards ({', '.join(parts)}), not {len(given)}."
        )
    hands = [parse_cards(cards, name) for name, cards in zip(parts, given, strict=True)]
    deck = [card for hand in hands for card in hand]
    check_cards(rules, deck, whole_deck=True)
    for (name, size), hand in zip(parts.items(), hands, strict=True):
        if len(hand) != size:
            raise ValueError(f"{name} has {len(hand)} cards and needs {size}.")
    return bytes(deck)


def deal_text(rules: Rules, deck: bytes) -> list[str]:
    texts, start = [], 0
    for size in _parts(rules).values():
        texts.append(cards_text(deck[start : start + size]))
        start += size
    return texts
