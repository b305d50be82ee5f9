"""What one robot knows, in words, for agents that read."""

from typing import Any

from epcaw_sim.core.arguments import check_index
from epcaw_sim.core.choices import Choice, RadioAction
from epcaw_sim.core.plans import read_plan
from epcaw_sim.core.robots import Action
from epcaw_sim.core.views import Briefing, Views
from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.errors import InputError
from epcaw_sim.teams.llm.view import Wording, describe, latest_sightings, plan_line


def text_view(source: Any, robot: int | str, beliefs: bool = False) -> str:
    """A robot's order, the ledger's records that bear on it, and its own evidence.

    One that holds no order is told what it has lately seen.

    `source` is an environment, or in a team the pair `(briefing, views)`. `robot` is an index or
    an agent's name. With `beliefs`, the robot's built-in probabilities are added. An environment's
    view ends with the actions that are allowed.
    """
    if isinstance(robot, str) and robot.removeprefix("robot_").isdecimal():
        robot = int(robot.removeprefix("robot_"))
    match source:
        case (Briefing() as briefing, Views() as views):
            check_index(robot, briefing.robots, "robot")
            seen = latest_sightings(views, int(robot))
            return describe(Wording(briefing), views, int(robot), beliefs, seen)
    simulation = _simulation_of(source)
    simulation.require_started()
    view = text_view((simulation.briefing, simulation.views()), robot, beliefs)
    return "\n".join([view, "Your actions:", *_actions(simulation, int(robot))])


def _simulation_of(env: Any) -> Simulation:
    simulation = getattr(getattr(env, "unwrapped", None), "_simulation", None)
    if not isinstance(simulation, Simulation):
        raise InputError("text_view takes an environment of one world, or (briefing, views).")
    return simulation


def _actions(simulation: Simulation, robot: int) -> list[str]:
    names = {int(action): action.name.lower() for action in (*Action, *RadioAction)}
    if simulation.pilots is not None and robot not in simulation.unpiloted:
        words, offers = Wording(simulation.briefing), simulation.pilots.offers[0, robot]
        names = {int(choice): choice.name.lower() for choice in Choice}
        for number, offer in enumerate(offers, Choice.PLAN):
            if offer.active:
                names[number] = f"commit to a plan for {plan_line(words, read_plan(offer))}"
    allowed = simulation.masks()[0, robot, : simulation.silent_choices].nonzero()[0].tolist()
    return [f"{number}: {names[number]}" for number in allowed]
