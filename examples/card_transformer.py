"""Train a small transformer over the cards, on top of the built-in network's `Features`.

python examples/card_transformer.py [MINUTES]
"""

import sys

import torch
from torch import nn

from shelem_training import Features, train


class CardTransformer(nn.Module):
    """A token for each suit's cards, and one for the table. No token says which suit it is."""

    def __init__(self, rules, width=48):
        super().__init__()
        self.features = features = Features(rules)
        self.from_suit = nn.Linear(features.suit_width, width)
        self.from_table = nn.Linear(features.table_width, width)
        self.layer = nn.TransformerEncoderLayer(
            width, 2, 2 * width, dropout=0.0, batch_first=True, norm_first=True
        )
        # A score for each card by its slot among those still in play, one for each role that a
        # card can have, such as the cheapest to take the trick, and one for naming the suit.
        self.outputs = [features.places + 1, features.roles, 1]
        self.to_suit = nn.Linear(width, sum(self.outputs))
        self.to_calls = nn.Linear(width, features.calls)

    def forward(self, observation):
        inputs = self.features(observation)
        table = self.from_table(inputs.table)[:, None]
        tokens = self.layer(torch.cat([self.from_suit(inputs.suits) + table, table], 1))
        by_slot, by_role, trumps = self.to_suit(tokens[:, :4]).split(self.outputs, 2)
        cards = by_slot.gather(2, inputs.slots) + (by_role[..., None] * inputs.roles).sum(2)
        return self.features.logits(inputs, cards, trumps[:, :, 0], self.to_calls(tokens[:, 4]))


def main(minutes=3.0, out="runs/transformer", **settings):
    settings = {"learning_rate": 0.003, "decisions": 10**9, "minutes": minutes} | settings
    return train("hokm-quick", out, network=CardTransformer, resume=True, **settings)


if __name__ == "__main__":
    run = main(*map(float, sys.argv[1:]))
    print(run.policy, run.result)
