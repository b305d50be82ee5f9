"""A BenchMARL task on `torchrl_env`, and MAPPO trained on it.

python examples/benchmarl_mappo.py [ITERATIONS]

BenchMARL pins an older TorchRL than the other examples use, so give it an environment of its own.
"""

import sys
from collections.abc import Callable
from pathlib import Path

from benchmarl.algorithms import MappoConfig
from benchmarl.environments import TaskClass
from benchmarl.experiment import Experiment, ExperimentConfig
from benchmarl.models import MlpConfig
from torchrl.data import Composite
from torchrl.envs import EnvBase

import epcaw_sim

WORLDS, STEPS = 32, 200


class Warehouse(TaskClass):
    """Its name is a scenario's, and its config holds the overrides, `steps` among them."""

    def get_env_fun(
        self, num_envs: int, continuous_actions: bool, seed: int | None, device: str
    ) -> Callable[[], EnvBase]:
        def make() -> EnvBase:
            env = epcaw_sim.torchrl_env(self.name, num_envs, self.config)
            env.set_seed(seed)
            return env

        return make

    def supports_continuous_actions(self) -> bool:
        return False

    def supports_discrete_actions(self) -> bool:
        return True

    def has_render(self, env: EnvBase) -> bool:
        return False

    def max_steps(self, env: EnvBase) -> int:
        return self.config["steps"]

    def group_map(self, env: EnvBase) -> dict[str, list[str]]:
        return env.group_map

    def observation_spec(self, env: EnvBase) -> Composite:
        return unbatched(env, ("robot", "observation"))

    def action_mask_spec(self, env: EnvBase) -> Composite:
        return unbatched(env, ("robot", "action_mask"))

    def info_spec(self, env: EnvBase) -> Composite:
        return unbatched(env, ("robot", "info"))

    def state_spec(self, env: EnvBase) -> Composite:
        return unbatched(env, "state")

    def action_spec(self, env: EnvBase) -> Composite:
        return env.full_action_spec_unbatched

    @staticmethod
    def env_name() -> str:
        return "epcaw"


def unbatched(env: EnvBase, key: str | tuple[str, str]) -> Composite:
    spec = env.full_observation_spec_unbatched
    if isinstance(key, str):
        return Composite({key: spec[key]})
    group, name = key
    return Composite({group: Composite({name: spec[key]}, shape=spec[group].shape)})


def main(iterations: int = 10) -> None:
    config = ExperimentConfig.get_from_yaml()
    config.on_policy_n_envs_per_worker = WORLDS
    config.on_policy_collected_frames_per_batch = WORLDS * STEPS
    config.on_policy_n_minibatch_iters, config.lr = 4, 1e-3
    config.max_n_frames = iterations * WORLDS * STEPS
    config.evaluation_interval = 10 * WORLDS * STEPS
    config.loggers, config.save_folder = ["csv"], "benchmarl-results"
    Path(config.save_folder).mkdir(exist_ok=True)
    model = MlpConfig.get_from_yaml()
    model.num_cells = [64, 64]
    task = Warehouse("tiny", {"control": "plans", "reward.shared": True, "steps": STEPS})
    experiment = Experiment(task, MappoConfig.get_from_yaml(), model, seed=0, config=config)
    experiment.run()
    print(f"Mean return in the last iteration: {experiment.mean_return:.2f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
