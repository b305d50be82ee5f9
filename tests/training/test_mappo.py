"""Training with a central critic."""

from pathlib import Path

import numpy as np
import pytest

import epcaw_sim
from epcaw_sim.rl.training.mappo.advantages import order_advantages, world_advantages
from epcaw_sim.rl.training.mappo.insight import insights
from epcaw_sim.teams.weights import logits_of, read_weights
from tests.support import mean_of, red, staged

ROUND = 8 * 30  # robot-steps, with `few_worlds`
TRAIN = f"train tiny --algorithm mappo --set steps=30 --threads 1 --timesteps {3 * ROUND}"


@pytest.fixture
def undrawn(few_worlds, monkeypatch):
    monkeypatch.setattr("epcaw_sim.rl.training.course.draw_curve", lambda *_: None)


def test_a_worlds_advantage_is_the_weighted_mean_of_its_n_step_returns():
    chance, gamma, trace, steps = np.random.default_rng(0), 0.9, 0.7, 6
    rewards, values = chance.random((steps, 1)), chance.random((steps + 1, 1))
    returns = [
        gamma ** np.arange(n) @ rewards[:n, 0] + gamma**n * values[n, 0]
        for n in range(1, steps + 1)
    ]
    weights = [(1 - trace) * trace**n for n in range(steps - 1)] + [trace ** (steps - 1)]
    found = world_advantages(rewards, values, gamma, trace)
    assert found[0, 0] == pytest.approx(np.dot(weights, returns) - values[0, 0])


def test_an_orders_credit_follows_a_handover_and_goes_to_no_other_order():
    # Robot 0 hands order 5 to robot 1, which delivers it and is at once dealt order 7.
    orders = np.array([[5, -1, 6], [-1, 5, 6], [-1, 7, 6], [-1, 7, -1]])[:, None]
    values = np.array([[0.5, 0, 0.3], [0, 0.8, 0.2], [0, 0.6, 0.1], [0, 0.7, 0]])[:, None]
    rewards = np.array([[0, 0, 0], [0, 1, 0], [0, 0, 0]])[:, None]
    whole = order_advantages(rewards, values, orders, 1)[:, 0]
    assert whole == pytest.approx(np.array([[0.5, 0, -0.3], [0, 0.2, -0.2], [0, 0.1, -0.1]]))
    assert order_advantages(rewards, values, orders, 0)[0, 0] == pytest.approx([0.3, 0, -0.1])


def test_the_critic_is_told_the_posterior_of_a_plan_and_not_its_luck():
    def told(place, **keys):
        settings = red(record="West", place=place, age=50, **keys) | {"stock.drift": 0.05}
        settings["robots.recall"] = 0.01  # so that its first scan shows nothing either way
        simulation = staged([(3, 2), (6, 2)], settings | {"control": "plans"})
        simulation.step(epcaw_sim.Decision([epcaw_sim.Choice.PLAN, 0]))
        return insights(simulation)[0], simulation.posterior("stock")[0, 0]

    (lucky, chance), (unlucky, _), (seen, less) = (
        told("West"),
        told("East"),
        told("East", seen_by=[1]),
    )
    assert np.array_equal(lucky, unlucky) and less < chance < 1
    assert (lucky[0, 7], seen[0, 7]) == pytest.approx((chance, less))
    assert not lucky[1, 7:].any()  # it holds no order


def test_the_critic_sees_every_robot_in_any_order(extra):
    import torch

    from epcaw_sim.rl.training.mappo.networks import CentralCritic

    torch.manual_seed(0)
    critic, inputs, holding = CentralCritic(5, 16), torch.rand(3, 5), torch.ones(3)
    world, orders = critic(inputs, holding)
    turned = critic(inputs.flip(0), holding)
    assert torch.allclose(turned[0], world) and torch.allclose(turned[1].flip(0), orders)
    inputs[2] += 1
    assert critic(inputs, holding)[1][0] != orders[0]


@pytest.mark.parametrize("inputs", [{"battery": 1, "offers": 27, "activity": 6}, {"offers": 27}])
def test_the_files_plain_layers_are_the_function_that_was_trained(extra, inputs):
    import torch

    from epcaw_sim.rl.training.mappo.networks import Actor

    actor = Actor(inputs, 8, (16, 12))
    for parameter in actor.parameters():
        torch.nn.init.normal_(parameter, std=0.4)
    seen = torch.rand(10, actor.width)
    found = logits_of(actor.plain_layers(), 3, seen.numpy())
    assert np.allclose(found, actor(seen).detach(), atol=1e-5)


def test_it_learns_to_deliver_on_a_layout_that_it_never_saw(extra, epcaw):
    line = "train tiny --algorithm mappo --layouts 1 --set steps=100 --timesteps 400000 --out p.npz"
    assert epcaw(f"{line} --threads 1")[0] == 0
    keys = {"control": "plans", "map.width": 14, "map.height": 12, "map.seed": 1000}
    untrained = mean_of("success", "tiny", "random", range(10), {"control": "plans"}, **keys)
    assert mean_of("success", "tiny", "p.npz", range(10), **keys) > untrained + 0.2


def test_each_round_has_the_scenarios_layout_and_new_ones(undrawn, epcaw, monkeypatch):
    from epcaw_sim.rl.training.mappo import learner

    rounds, usual = [], learner.Player

    def noted(env, inputs, seeds):
        assert min(seeds) >= 2**62
        rounds.append([batch.scenario.floor.terrain.tobytes() for batch in env._mixture.batches])
        return usual(env, inputs, seeds)

    monkeypatch.setattr(learner, "Player", noted)
    assert epcaw(f"{TRAIN} --layouts 2 --set map.width=24 --set map.height=18 --out p.npz")[0] == 0
    own, *others = zip(*rounds, strict=True)
    assert len(set(own)) == 1 and len({*own, *others[0], *others[1]}) == 7


def test_threads_stopping_and_the_files_command_all_give_the_same_file(undrawn, epcaw, monkeypatch):
    from epcaw_sim.rl.training.mappo.learner import CentralLearner

    line, usual = f"{TRAIN} --layouts 1", CentralLearner._improve_actor
    assert epcaw(f"{line} --out whole.npz")[0] == 0
    command = read_weights(Path("whole.npz")).header.command.removeprefix("epcaw")
    epcaw(f"{command} --threads 2 --out again.npz")
    epcaw(f"{line} --seed 1 --out other.npz")
    updates = iter(range(100))

    def interrupted(*arguments):
        usual(*arguments)
        if next(updates) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(CentralLearner, "_improve_actor", interrupted)
    assert epcaw(f"{line} --out stopped.npz")[0] == 1
    assert epcaw(f"{TRAIN} --out stopped.npz --resume")[0] == 2  # on other layouts
    assert epcaw(f"{line} --out stopped.npz --resume")[0] == 0
    whole, again, stopped = (Path(f"{n}.npz").read_bytes() for n in ("whole", "again", "stopped"))
    assert whole == again == stopped
    ours, other = (read_weights(Path(f"{n}.npz")).arrays["weight_0"] for n in ("whole", "other"))
    assert not np.allclose(ours, other)


@pytest.mark.parametrize(
    ("keys", "inputs"),
    [
        ("--set observation.layout=entities", "--inputs own,offers,activity"),
        ("--set observation.candidates=1 --set observation.belief=false", ""),
        ("--set steps=1 --set robots.count=9", ""),
    ],
)
def test_a_policy_plays_under_the_options_that_it_was_trained_with(undrawn, epcaw, keys, inputs):
    code, _, err = epcaw(f"{TRAIN} --timesteps 1 --out p.npz {keys} {inputs}")
    assert code == 0, err
    assert epcaw(f"run tiny --team p.npz {keys}")[0] == 0


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--set control=cells", "use --algorithm ppo"),
        ("--set reward.shared=true", "leave reward.shared off"),
        ("--set radio.channel=2 --set radio.channel_actions=true", "learns no messages"),
        ("--inputs battery", "must include 'offers'"),
        ("--layouts -1", "from 0 to"),
        ("--layouts 1 --algorithm ppo", "needs --algorithm mappo"),
        ("--layouts 1 --set stock.zones={West=2}", "West"),
        ("--threads 0", "threads"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(extra, epcaw, tmp_path, words, complaint):
    code, out, err = epcaw(f"{TRAIN} --out p.npz {words}")
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert complaint in err and not list(tmp_path.iterdir())
