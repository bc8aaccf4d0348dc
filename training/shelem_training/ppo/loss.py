"""Learning from a batch of self-play: advantages, the loss, and the updates."""

import torch
from torch import Tensor

from shelem_env._for_training.kernels import OFFERED, Inputs
from shelem_env._for_training.rules import MAX_PLAYERS, PASS

from ..config import Config
from ..model.network import Networks
from ..model.policy import MASKED, Samples, inputs_of, log_policy
from ..run.hardware import CudaGraph, Hardware
from ..run.loop import Annealed
from ..run.optimiser import Optimiser
from .subsampling import subsample

METRICS = (
    *("policy", "critic", "value", "holders", "teacher", "natural", "sense"),
    *("explore", "entropy", "kl", "clipped"),
)
CRITICS_ALONE = ("hidden_cards", "seating", "critic_weight")
FOR_CRITIC = (*Inputs._fields, "returns", *CRITICS_ALONE)
"""What the critic's loss reads of a decision."""
LEAST_NATURAL = 0.05
"""The pull towards the heuristic's move fades where the policy gives it less than this."""
MOST_SILLY = 0.99
"""Bounds the pull away from silly moves, where the policy is sure of one or has no other."""


def lambda_returns(
    values: Tensor, rewards: Tensor, done: Tensor, gae_lambda: float, chains: Tensor
) -> Tensor:
    """Returns along each table's decisions in order, without discount.

    A decision's return builds on the next one of its chain: `chains` is [steps, tables, chain], and
    marks one. `values` has one more step than the others, and all are by absolute team.
    """
    returns, later = torch.empty_like(rewards), values[-1, :, None]
    for time in reversed(range(len(rewards))):
        is_mine = chains[time, :, :, None, None]
        later = rewards[time, :, None] + ~done[time, :, None, None, None] * later
        returns[time] = (later * is_mine).sum(1)
        later = values[time, :, None].lerp(later, gae_lambda).where(is_mine, later)
    return returns


def rotated(by_team: Tensor, steps: Tensor) -> Tensor:
    """[..., 2, team] with each entry's teams counted from `steps`."""
    teams = by_team.shape[-1]
    index = (torch.arange(teams, device=steps.device) + steps[..., None, None]) % teams
    return by_team.gather(-1, index.expand_as(by_team))


def returns_of(config: Config, batch: Samples, rewards: Tensor, done: Tensor) -> Tensor:
    """Each decision's returns, with teams counted from the mover's.

    A critic that sees every card chains its values from one seat's decision to the next. One that
    sees a seat's own cards chains them along that seat's decisions.
    """
    seats, count = batch["seat"], MAX_PLAYERS if config.critic_sees == "own" else 1
    chains = (seats % count)[..., None] == torch.arange(count, device=seats.device)
    values = rotated(batch["values"], -seats)
    returns = lambda_returns(values, rewards, done, config.gae_lambda, chains)
    has_jokers = getattr(config.game_rules, "jokers", False)  # with them, less causes overbidding
    bid_lambda = 1.0 if config.bid_lambda is None and has_jokers else config.bid_lambda
    if bid_lambda is not None and config.game == "shelem":
        is_bidding = batch["mask"][:-1, :, PASS, None, None] > 0
        of_bids = lambda_returns(values, rewards, done, bid_lambda, chains)
        returns = of_bids.where(is_bidding, returns)
    return rotated(returns, seats[:-1])


class Learner:
    def __init__(
        self,
        config: Config,
        networks: Networks,
        optimiser: Optimiser,
        hardware: Hardware,
        size: int,
    ) -> None:
        """`size` is this rank's share of a minibatch."""
        self.config, self.networks = config, networks
        self.optimiser, self.hardware = optimiser, hardware
        self.samples: Samples = {}
        self.chosen = torch.zeros(2, size, dtype=torch.long, device=hardware.device)  # by network
        self.weights = torch.zeros(3, device=hardware.device)  # those that are annealed
        self.sums = torch.zeros(len(METRICS), device=hardware.device)
        self.loss = torch.compile(self._loss, dynamic=False) if config.compile else self._loss
        self.update = CudaGraph(
            self._update, enabled=hardware.replays and optimiser.ranks.size == 1
        )

    def _loss(self, batch: Samples, judged: Samples, annealed: Tensor) -> tuple[Tensor, Tensor]:
        """The loss and its terms, from the policy's decisions and the critic's."""
        config, (entropy, teacher, explore) = self.config, annealed
        with self.hardware.autocast():
            logits, value, holders = self.networks.policy.heads(batch)
            values = self.networks.critic(
                inputs_of(judged), judged["hidden_cards"], judged["seating"]
            )
        own = batch["own_weight"] / len(logits)
        errors = (values - judged["returns"]).square().mean((1, 2))
        log_probs = log_policy(logits, batch["mask"] > 0)
        change = log_probs.gather(1, batch["action"][:, None])[:, 0] - batch["log_prob"]
        change = (change * batch["is_learner"]).clamp(max=5)
        ratio, advantage = change.exp(), batch["advantage"]
        bounded = ratio.clamp(1 - config.clip, 1 + config.clip)
        probabilities = log_probs.softmax(1)
        taught = log_probs.gather(1, batch["teacher"][:, None])[:, 0]
        terms = dict.fromkeys(METRICS, own.new_zeros(())) | {
            "policy": -(own * torch.minimum(ratio * advantage, bounded * advantage)).sum(),
            "critic": (judged["critic_weight"] * errors).mean(),
            "teacher": -(own * taught * (taught > MASKED / 100) * (teacher > 0)).sum(),
            "entropy": -(own * (probabilities * log_probs).sum(1)).sum(),
            "kl": (own * (ratio - 1 - change)).sum(),
            "clipped": (own * (ratio != bounded)).sum(),
        }
        if config.natural:
            terms["natural"] = -(own * (taught.exp() + LEAST_NATURAL).log()).sum()
        if config.sense:
            silly = (probabilities * (batch["mask"] > OFFERED)).sum(1)
            pull = batch["mask"].amax(1) - OFFERED
            terms["sense"] = -(own * pull * (1 - MOST_SILLY * silly).log()).sum()
        if config.explore:
            is_sound = batch["mask"] == OFFERED
            mean = (log_probs * is_sound).sum(1) / is_sound.sum(1).clamp(min=1)
            terms["explore"] = -(own * mean).sum()
        if value is not None and holders is not None:
            owners = batch["owners"][:, :, None].long()
            owned = (owners >= 0) * batch["weight"][:, None, None, None]
            guessed = holders.gather(2, owners.clamp(min=0)) - holders.logsumexp(2, keepdim=True)
            terms["value"] = (own * (value - batch["returns"][:, 1, 0]).square()).sum()
            terms["holders"] = -(guessed * owned).sum() / owned.sum().clamp(min=1)
        loss = (
            terms["policy"]
            + terms["critic"]
            + config.value_weight * terms["value"]
            + config.holders_weight * terms["holders"]
            + config.natural * terms["natural"]
            + config.sense * terms["sense"]
            - entropy * terms["entropy"]
            + teacher * terms["teacher"]
            + explore * terms["explore"]
        )
        return loss, torch.stack([terms[name] for name in METRICS]).detach()

    def _update(self) -> None:
        for_policy = [name for name in self.samples if name not in CRITICS_ALONE]
        batch, judged = (
            {name: self.samples[name].index_select(0, chosen) for name in names}
            for names, chosen in zip((for_policy, FOR_CRITIC), self.chosen, strict=True)
        )
        loss, terms = self.loss(batch, judged, self.weights)
        self.optimiser.step(loss)
        self.sums += terms

    def learn(
        self, batch: Samples, rewards: Tensor, done: Tensor, now: Annealed
    ) -> dict[str, float]:
        """Learn from a batch. Raises FloatingPointError if a loss or weight is not finite."""
        returns = returns_of(self.config, batch, rewards, done).flatten(0, 1)
        advantage = returns[:, 0, 0] - batch["values"][:-1, :, 0, 0].flatten()
        explained = 1 - advantage.var() / returns[:, 0, 0].var().clamp(min=1e-12)
        advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-6)
        size, is_learner = self.chosen.shape[1], batch["is_learner"][:-1].flatten()
        updates = max(1, int(len(advantage) * self.config.learn_share) // size)
        doubt = is_learner * (1 - batch["log_prob"][:-1].flatten().exp())
        draws = [subsample(sizes, updates * size) for sizes in (advantage * doubt, advantage)]
        orders, (weight, critic_weight) = zip(*draws, strict=True)
        order = torch.stack(orders)
        derived = {
            "returns": returns,
            "advantage": advantage,
            "weight": weight,
            "own_weight": weight * is_learner / is_learner.mean().clamp(min=1e-6),
            "critic_weight": critic_weight,
        }
        if not self.samples:
            self.samples = {name: tensor[:-1].flatten(0, 1) for name, tensor in batch.items()}
            self.samples |= {name: torch.empty_like(tensor) for name, tensor in derived.items()}
        for name, tensor in derived.items():
            self.samples[name].copy_(tensor)
        self.weights.copy_(torch.tensor([now.entropy, now.teacher, now.explore]))
        self.sums.zero_()
        for epoch in range(self.config.epochs):
            if epoch:
                order = order[:, torch.randperm(updates * size, device=order.device)]
            for chosen in order.split(size, 1):
                self.chosen.copy_(chosen)
                self.update()
        if not (self.sums.sum() + self.optimiser.weights.sum()).isfinite():
            raise FloatingPointError("the loss is not finite")
        steps = updates * self.config.epochs
        means = dict(zip(METRICS, (self.sums / steps).tolist(), strict=True))
        return {f"loss/{n}": x for n, x in means.items()} | {"explained_variance": float(explained)}
