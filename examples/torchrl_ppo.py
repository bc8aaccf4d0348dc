"""Self-play with TorchRL's collector, GAE and PPO loss, on a batched environment.

    python examples/torchrl_ppo.py [--steps 1000000] [--out runs/torchrl.onnx]

Most of a seat's rewards arrive on another seat's move. So rewards and values here are team 0's
throughout, and only the finished advantages are turned to the mover's side.
"""

import argparse

import torch
from tensordict import TensorDict
from tensordict.nn import TensorDictModule
from torch import nn
from torchrl.collectors import Collector
from torchrl.data import Binary, Categorical, Composite, Unbounded
from torchrl.envs import EnvBase
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from shelem_env import HokmRules, VectorEnv, evaluate
from shelem_training import export_policy

TABLES, HORIZON, MINIBATCH, LEARNING_RATE = 512, 32, 1024, 2e-3


class Tables(EnvBase):
    """`VectorEnv` for two teams. A row is the seat to move; `side` is +1 for team 0, else -1."""

    def __init__(self, rules, count, seed):
        super().__init__(batch_size=[count])
        self.tables = VectorEnv(rules, count, seed=seed)
        self.batch = self.tables.reset()
        self.observation_spec = Composite(
            observation=Unbounded(self.batch.observation.shape),
            state=Unbounded(self.tables.state().shape),
            mask=Binary(shape=self.batch.action_mask.shape, dtype=torch.bool),
            side=Unbounded((count, 1)),
            shape=[count],
        )
        self.action_spec = Categorical(rules.num_actions, (count,))
        self.reward_spec = Unbounded((count, 1))

    def _reset(self, tensordict):
        """A finished table has started again by itself, so this only shows the position."""
        return TensorDict(
            observation=torch.tensor(self.batch.observation),
            state=torch.from_numpy(self.tables.state()),
            mask=torch.tensor(self.batch.action_mask).bool(),
            side=1.0 - 2 * (torch.tensor(self.batch.seat)[:, None] % 2),
            batch_size=self.batch_size,
        )

    def _step(self, tensordict):
        self.batch = self.tables.step(tensordict["action"].numpy())
        reward, done = torch.tensor(self.batch.rewards[:, :1]), torch.tensor(self.batch.done)
        return self._reset(None).update({"reward": reward, "done": done[:, None]})

    def _set_seed(self, seed):
        self.batch = self.tables.reset(seed)


class Critic(nn.Module):
    def __init__(self, inputs):
        super().__init__()
        self.for_mover = MLP(inputs, 1, num_cells=[128, 128], activation_class=nn.ReLU)

    def forward(self, state, side):
        return side * self.for_mover(state)


def train(rules, steps, seed=0):
    torch.manual_seed(seed)
    env = Tables(rules, TABLES, seed)
    seen, known = (env.observation_spec[name].shape[1] for name in ("observation", "state"))
    network = MLP(seen, rules.num_actions, num_cells=[128, 128], activation_class=nn.ReLU)
    actor = ProbabilisticActor(
        TensorDictModule(network, ["observation"], ["logits"]),
        in_keys={"logits": "logits", "mask": "mask"},
        distribution_class=MaskedCategorical,
        return_log_prob=True,
    )
    critic = TensorDictModule(Critic(known), ["state", "side"], ["state_value"])
    estimate = GAE(gamma=1.0, lmbda=0.9, value_network=critic, vectorized=False)
    ppo = ClipPPOLoss(actor, critic, normalize_advantage=True, entropy_coeff=0.01)
    optimizer, frames = torch.optim.Adam(ppo.parameters()), TABLES * HORIZON
    rounds = max(steps // frames, 1)
    collector = Collector(
        env,
        actor,
        frames_per_batch=frames,
        total_frames=rounds * frames,
        auto_register_policy_transforms=False,
    )
    for done, data in enumerate(collector):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - done / rounds)
        with torch.no_grad():
            data = estimate(data).exclude("next").reshape(-1)
        data["advantage"] = data["advantage"] * data["side"]
        for rows in torch.randperm(frames).split(MINIBATCH):
            losses = ppo(data[rows])
            optimizer.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            optimizer.step()
    collector.shutdown()
    return network


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument("--out", default="runs/torchrl.onnx")
    arguments, rules = parser.parse_args(), HokmRules()
    model = export_policy(train(rules, arguments.steps), rules, arguments.out)
    print(f"{model} against random:", evaluate(rules, model, "random", deals=2000))
