import gymnasium
import numpy as np
import pytest
from pettingzoo.test import parallel_api_test

import epcaw_sim
from epcaw_sim import InputError
from epcaw_sim.planning.topics import Topic
from epcaw_sim.replay.reader import read_log
from epcaw_sim.replay.verify import verify
from epcaw_sim.teams.policies import PolicyTeam

FOUR = {"robots.count": 4, "steps": 60, "radio.channel": 3}
ACTING = {"radio.channel_actions": True}
HEADER = 2 + 3 + 4  # bits for the sender, the receiver and the topic, among four robots
WORDS = np.array([[0, 0, 0], [1, 0, 1], [-1, -1, -1], [0, 1, 1]])
SILENCE = np.full((4, 3), -1)
HEARD = np.array([[1, 0, 0, 0], [1, 1, 0, 1], [0, 0, 0, 0], [1, 0, 1, 1]])
BY_EACH = HEARD * (1 - np.eye(4))[..., None]  # nobody hears itself


def started(keys=None, seed=0):
    env = epcaw_sim.parallel_env("tiny", overrides=FOUR | (keys or {}))
    env.reset(seed=seed)
    return env


def channels(env, seen):
    """(receivers, senders, 1 + bits)"""
    if "channel" in env.observation_columns:
        assert all(
            np.array_equal(own["channel_mask"], own["channel"][:, 0]) for own in seen.values()
        )
        return np.stack([own["channel"] for own in seen.values()])
    rows = [own["observation"][env.observation_slices["channel"]] for own in seen.values()]
    return np.reshape(rows, (len(rows), len(rows), -1))


def say(env, words, action=0):
    env.declare(messages=words)
    seen, rewards, _, _, infos = env.step(dict.fromkeys(env.possible_agents, action))
    return channels(env, seen), list(rewards.values()), [own["bits"] for own in infos.values()]


@pytest.mark.parametrize("layout", ["flat", "entities"])
@pytest.mark.parametrize("control", ["cells", "plans"])
def test_a_message_reaches_its_senders_slot_once_and_is_paid_for(layout, control):
    env = started({"observation.layout": layout, "control": control, "reward.bits": 0.5})
    heard, rewards, bits = say(env, WORDS)
    assert np.array_equal(heard, BY_EACH)
    assert bits == [HEADER + 3, HEADER + 3, 0, HEADER + 3] and rewards == [-b / 2 for b in bits]
    heard, rewards, bits = say(env, None)
    assert not heard.any() and not any(rewards) and not any(bits)
    assert env.summary()["bits"] == 36 and env.summary()["bits_received"] == 3 * 36


def test_a_long_message_keeps_every_bit():
    words = np.random.default_rng(0).integers(2, size=(4, 320))
    heard, _, bits = say(started({"radio.channel": 320}), words)
    assert np.array_equal(heard[0, 1:, 1:], words[1:]) and bits == [HEADER + 320] * 4


def test_every_face_carries_them(optional_module):
    aec = epcaw_sim.env("tiny", overrides=FOUR)
    aec.reset(seed=0)
    aec.declare(messages=WORDS)
    for _ in range(4):
        aec.step(0)
    assert np.array_equal(channels(aec, {a: aec.observe(a) for a in aec.agents}), BY_EACH)

    at, vector = aec.observation_slices["channel"], epcaw_sim.vector_env("tiny", 2, FOUR, 2)
    vector.reset(seed=0)
    vector.declare(messages=[SILENCE, WORDS])
    seen, *_, infos = vector.step(np.zeros((2, 4), int))
    assert np.array_equal(seen["observation"][..., at].reshape(2, 4, 4, 4), [0 * BY_EACH, BY_EACH])
    assert infos["bits"].tolist() == [[0] * 4, [12, 12, 0, 12]]

    single = gymnasium.make("epcaw/tiny-v0", overrides=FOUR)
    single.reset(seed=0)
    single.unwrapped.declare(messages=WORDS)
    seen, *_, info = single.step(0)
    assert np.array_equal(seen["observation"][at], BY_EACH[0].ravel()) and info["bits"] == 12

    optional_module("stable_baselines3")
    slots = epcaw_sim.sb3_env("tiny", 1, FOUR, inputs=["channel"])
    slots.reset()
    slots.declare(messages=WORDS)
    seen, *_, infos = slots.step(np.zeros(4, int))
    assert np.array_equal(seen, BY_EACH.reshape(4, -1))
    assert [own["bits"] for own in infos] == [12, 12, 0, 12]


@pytest.mark.parametrize("control", ["cells", "plans"])
def test_an_action_that_speaks_is_the_plain_action_with_that_message(control):
    acting, declaring = started(ACTING | {"control": control}), started({"control": control})
    plain, chance = declaring.action_space("robot_0").n, np.random.default_rng(0)
    assert acting.action_space("robot_0").n == plain * (1 + 2**3)
    while acting.agents:
        choices, numbers = chance.integers(plain, size=4), chance.integers(-1, 8, size=4)
        declaring.declare(
            messages=np.where(numbers[:, None] < 0, -1, numbers[:, None] >> np.arange(3) & 1)
        )
        said = acting.step(dict(zip(acting.agents, choices + plain * (1 + numbers), strict=True)))
        told = declaring.step(dict(zip(declaring.agents, choices, strict=True)))
        for one, other in zip(said[0].values(), told[0].values(), strict=True):
            assert np.array_equal(one["observation"], other["observation"])
            assert np.array_equal(one["action_mask"], np.tile(other["action_mask"], 9))
        assert said[1:] == told[1:]
    parallel_api_test(acting, 70)


def test_they_keep_to_the_budget():
    env = started({"radio.budget": 3, "radio.burst": 4})  # one message of 12 bits in four steps
    steps = [say(env, WORDS) for _ in range(12)]
    assert [bits[0] for *_, bits in steps] == [12, 0, 0, 0] * 3
    assert [heard[1, 0, 0] for heard, *_ in steps] == [1, 0, 0, 0] * 3


def test_they_take_the_radios_delay():
    env = started({"radio.delay": 3})
    heard = [say(env, words)[0] for words in (WORDS, None, None, None)]
    assert [each.any() for each in heard] == [False, False, True, False]
    assert np.array_equal(heard[2], BY_EACH)


def test_each_receiver_loses_them_at_the_radios_rate():
    env = started({"radio.loss": 0.3, "steps": 200})
    heard = np.array([say(env, np.ones((4, 3)))[0] for _ in range(200)])
    assert heard[..., 0].sum() / (200 * 12) == pytest.approx(0.7, abs=0.03)
    assert (heard == heard[..., :1]).all() and (heard[:, 1, 0, 0] != heard[:, 2, 0, 0]).any()


def test_a_liars_bits_are_inverted():
    heard = say(started({"radio.liars": 0.25}), np.tile([1, 0, 0], (4, 1)))[0]
    said = sorted(heard[(sender + 1) % 4, sender, 1:].tolist() for sender in range(4))
    assert said == [[0, 1, 1], [1, 0, 0], [1, 0, 0], [1, 0, 0]]


@pytest.mark.parametrize("keys", [{"radio.channel": 1}, {"observation.layout": "entities"}])
def test_no_sender_is_always_left_out_of_a_full_inbox(keys):
    env = epcaw_sim.parallel_env(overrides=keys | {"observation.messages": 2})
    env.reset(seed=0)
    shown, radio = [], env._simulation.views().radio
    for _ in range(140):
        radio.tell(range(1, 8), 5, np.ones((7, 1), int), [1])
        seen = env.step(dict.fromkeys(env.agents, 0))[0]["robot_0"]
        if "messages" in seen:  # nobody moves, so an offset tells who spoke
            shown += map(tuple, seen["messages"][:, 3:5].tolist())
        else:
            shown += seen["observation"][env.observation_slices["messages"]][1::9].tolist()
    counts = [shown.count(sender) for sender in set(shown)]
    assert len(counts) == 7 and min(counts) > 20  # of 40, on average


def test_they_crowd_no_other_message_out_and_every_sender_has_a_slot():
    env = epcaw_sim.parallel_env(overrides={"robots.count": 32, "radio.channel": 1})
    env.reset(seed=0)
    env.declare(messages=np.ones((32, 1)))
    seen = env.step(dict.fromkeys(env.agents, 0))[0]
    assert np.array_equal(channels(env, seen)[..., 1], 1 - np.eye(32))
    assert not seen["robot_0"]["observation"][env.observation_slices["messages"]].any()


@pytest.mark.parametrize("control", ["cells", "plans"])
def test_they_survive_logs_verifying_and_forks(tmp_path, control):
    faults = {"radio.loss": 0.3, "radio.liars": 0.5, "radio.lying": 0.5, "radio.delay": 2}
    keys = FOUR | ACTING | faults | {"control": control, "radio.actions": True, "orders.rate": 2}
    path, chance = tmp_path / "a.jsonl", np.random.default_rng(0)
    env = epcaw_sim.record(epcaw_sim.parallel_env("tiny", overrides=keys), path)
    env.reset(seed=0)
    history = []
    while env.agents:
        words = np.where(chance.random((4, 1)) < 0.5, chance.integers(2, size=(4, 3)), -1)
        actions = {agent: chance.integers(18) for agent in env.agents}
        env.unwrapped.declare(messages=words)
        history.append((words, actions, channels(env.unwrapped, env.step(actions)[0])))
    assert verify(read_log(path)).difference is None
    fork = epcaw_sim.load_replay(path).env_at(30)
    assert np.array_equal(channels(fork, fork.observations()), history[29][2])
    for words, actions, heard in history[30:]:  # the first two were on the air at the fork
        fork.declare(messages=words)
        assert np.array_equal(channels(fork, fork.step(actions)[0]), heard)
    assert fork.summary() == env.unwrapped.summary()


def test_a_policy_sends_what_its_message_method_returns():
    class Talker:
        def reset(self, seed):
            pass

        def act(self, observation):
            return 0

        def message(self):
            return [1, 1, 0]

    env = started()
    seen = env.step(env.actions_from(PolicyTeam("talker", Talker(), Talker)))[0]
    assert channels(env, seen)[0, 1:].tolist() == [[1, 1, 1, 0]] * 3
    team = PolicyTeam("talker", Talker(), Talker)
    single = gymnasium.make("epcaw/tiny-v0", overrides=FOUR, team=team)
    single.reset(seed=0)
    seen, *_, info = single.step(0)  # the team doesn't speak for the learner
    assert seen["observation"][env.observation_slices["channel"]].sum() == 9 and info["bits"] == 0


@pytest.mark.parametrize("talks", [False, True])
def test_a_listener_is_not_measured_against_an_own_posterior_that_cannot_listen(talks):
    keys = {"tracker.own": True, "reward.belief": 1, "stock.survey": True, "orders.rate": 2}
    env = epcaw_sim.vector_env("tiny", 1, FOUR | keys, 1)
    env.reset(seed=0)
    for _ in range(60):
        posterior = env.posterior()[:, None].repeat(4, axis=1)
        env.declare(beliefs={"stock": posterior}, messages=[WORDS if talks else SILENCE])
        assert env.step(np.zeros((1, 4), int))[1] == pytest.approx(0, abs=1e-9)
    (summary,) = env.summaries()
    assert summary["fixed_questions"] > 0 and summary["gap"] == pytest.approx(0, abs=1e-9)
    assert (summary["own_gap"] is None) == (summary["fixed_own_gap"] is None) == talks


@pytest.mark.parametrize(
    ("keys", "words", "message"),
    [
        ({"radio.channel": 0}, WORDS, "need a channel"),
        ({}, WORDS[:, :2], r"shaped \(4, 3\)"),
        ({}, 2 * WORDS, "0 or 1"),
        ({}, WORDS / 2, "0 or 1"),
        ({}, [[1, -1, 0]] * 4, "all -1"),
        ({}, [[np.nan] * 3] * 4, "0 or 1"),
        (ACTING | {"radio.channel": 9}, None, "1 to 8 bits"),
        (ACTING | {"radio.channel": 0}, None, "1 to 8 bits"),
    ],
)
def test_bad_messages_are_refused(keys, words, message):
    with pytest.raises(InputError, match=message):
        started(keys).declare(messages=words)


@pytest.mark.parametrize(
    ("planner", "says", "judged"),
    [
        ("stated", None, True),
        ("built-in", "bits", True),
        ("stated", "bits", False),
        ("built-in", "words", False),
    ],
)
def test_a_choice_that_rests_on_unread_messages_is_not_called_misjudged(planner, says, judged):
    env = started({"control": "plans", "belief.planner": planner, "orders.rate": 2})
    if says == "words":
        env._simulation.views().radio.tell(0, Topic.WORDS, [[65]], [8])
    while env.agents:
        say(env, WORDS if says == "bits" else None, epcaw_sim.Choice.PLAN)
    summary = env.summary()
    assert summary["plans"] > 0
    for name in ("lost_to_misjudgement", "lost_to_luck", "due_to_overconfidence"):
        assert (summary[name] is not None) == judged
