"""Records any policy, by wrapping the environment that it plays."""

from pathlib import Path
from typing import Any

from pettingzoo.utils.wrappers import BaseParallelWrapper, BaseWrapper

from epcaw_sim.core.arguments import check_index
from epcaw_sim.core.decision import Decision
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.errors import InputError
from epcaw_sim.files.formats import LOG
from epcaw_sim.files.writing import check_writable
from epcaw_sim.replay.sinks import Sink
from epcaw_sim.replay.writer import LogWriter
from epcaw_sim.rl.follower import Follower
from epcaw_sim.rl.forking import catch_up
from epcaw_sim.rl.parallel import WarehouseEnv
from epcaw_sim.rl.vector import WarehouseVectorEnv


def record(env: Any, path: str | Path, name: str | None = None, world: int = 0) -> Any:
    """Wrap an environment, so that each episode from now on is written to a log.

    `{episode}` in the path stands for the episode's number, from 0, and `{seed}` for its seed.
    With neither, each episode replaces the one before. `name` is the team's name in the log.
    Of a `vector_env` or an `sb3_env`, one `world` is recorded.
    """
    if name is not None and not isinstance(name, str):
        raise InputError(f"A team's name is text, not {name!r}.")
    warehouse = getattr(env, "unwrapped", None)
    if isinstance(batched := getattr(warehouse, "_worlds", warehouse), WarehouseVectorEnv):
        follower = Follower(batched._mixture, world)
        follower.env = record(follower.env, path, name)
        batched._followers.append(follower)
        return env
    if not isinstance(warehouse, WarehouseEnv):
        raise InputError(
            "record() takes an environment from epcaw_sim.parallel_env, .env, .vector_env or "
            ".sb3_env."
        )
    check_index(world, 1, "world")
    wrapper = _RecordedAEC(env) if hasattr(type(env), "agent_iter") else _RecordedParallel(env)
    wrapper._recorder = _Recorder(str(path), name)
    warehouse._watchers.append(wrapper._recorder)
    if warehouse._origin is not None:  # a fork's log holds the steps that led to it too
        catch_up(warehouse, *warehouse._origin)
    return wrapper


class _Recorded:
    env: Any
    _recorder: "_Recorder"

    def reset(self, seed: int | None = None, options: Any = None) -> Any:
        self._recorder.close()  # while an episode that is left early can still be summed up
        return self.env.reset(seed=seed, options=options)


class _RecordedAEC(_Recorded, BaseWrapper):
    pass


class _RecordedParallel(_Recorded, BaseParallelWrapper):
    pass


class _Recorder:
    def __init__(self, pattern: str, name: str | None) -> None:
        self._pattern, self._name, self._episodes = pattern, name, 0
        self._writer: LogWriter | None = None
        check_writable(self._path(0), LOG)

    def __getstate__(self) -> dict[str, Any]:
        """A copy of the environment, as in a tree search, must not write to the same files."""
        return {**vars(self), "_pattern": "", "_writer": None}

    def start(self, simulation: Simulation) -> None:
        self.close()
        if self._pattern:
            self._writer = LogWriter(Sink(self._path(simulation.seed)), simulation, self._name)

    def note(self, decision: Decision, team: str) -> None:
        if self._writer is not None:
            self._writer.note(decision)

    def close(self) -> None:
        if self._writer is not None:
            writer, self._writer, self._episodes = self._writer, None, self._episodes + 1
            writer.close()

    def _path(self, seed: int | None) -> Path:
        numbered = self._pattern.replace("{episode}", str(self._episodes))
        return Path(numbered.replace("{seed}", str(seed)))
