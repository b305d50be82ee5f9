"""A planning team whose council is a language model's."""

from collections.abc import Sequence
from dataclasses import replace

from epcaw_sim.engine.simulation import Simulation
from epcaw_sim.errors import InputError
from epcaw_sim.planning.context import PlanningContext
from epcaw_sim.teams.councils.language import LanguageCouncil
from epcaw_sim.teams.description import Description
from epcaw_sim.teams.llm.prompts import Prompts
from epcaw_sim.teams.llm.rehearsal import is_rehearsal
from epcaw_sim.teams.llm.server import Server
from epcaw_sim.teams.llm.settings import UPKEEP, LanguageSettings
from epcaw_sim.teams.loop import PlannerTeam
from epcaw_sim.teams.parts.protocol import Part
from epcaw_sim.teams.settings import TeamSettings
from epcaw_sim.teams.text.rates import Rates


class LanguageTeam(PlannerTeam):
    def __init__(
        self,
        name: str,
        language: LanguageSettings,
        prompts: Prompts,
        added: Sequence[Part],
        description: Description,
    ) -> None:
        settings = TeamSettings(remedies=language.remedies)
        super().__init__(name, settings, self._council, added, description)
        self.language, self._prompts, self._rates = language, prompts, ""

    def _council(self, context: PlanningContext) -> LanguageCouncil:
        return LanguageCouncil(self.language, self._prompts, self._rates, context)

    def _fit(self, simulation: Simulation) -> None:
        super()._fit(simulation)
        language, robots = self.language, simulation.scenario.robots
        for robot in map(int, language.robots):
            if robot >= robots:
                raise InputError(
                    f"team.robots.{robot}: the robots here run from 0 to {robots - 1}."
                )
        for robot in range(robots):
            _check_model(self.name, language, robot)
        if language.rates == "stated":
            self._rates = Rates(simulation.scenario).of_episode()


def check_language(name: str, language: LanguageSettings) -> None:
    """All that can be checked with no scenario and no network call."""
    for robot in map(int, language.robots or [0]):
        _check_model(name, language, robot)
    council = language.council
    if council.roles and council.size > 1:
        raise InputError(
            f"The team {name} has a council of roles or of robots, and not both. Set "
            "council.roles = false, or council.size = 1."
        )
    if (
        not council.roles
        and council.size == 1
        and (council.selection != "own" or council.constraints)
    ):
        raise InputError(
            f"The team {name} has one mind. Constraints, and every selection but `own`, "
            "need council.roles = true, or a council.size above 1."
        )


def described(planner: Description, language: LanguageSettings, prompts: Prompts) -> Description:
    own = {robot: language.of_robot(int(robot)) for robot in language.robots}
    models = dict.fromkeys(filter(None, [language.model, *(each.model for each in own.values())]))
    rates = " and the true rates" if language.rates == "stated" else ""
    return replace(
        planner,
        uses_filter=False,
        plans_from=f"each robot's text view{rates}, by {' and '.join(models)}",
        settings=(
            language.model_dump(mode="json", exclude=UPKEEP | {"robots": True}),
            {robot: each.model_dump(mode="json") for robot, each in own.items()},
            prompts.texts,
        ),
        transcribed=True,
        rehearsable=True,
        overlap=language.server.overlap,
    )


def _check_model(name: str, language: LanguageSettings, robot: int) -> None:
    own = language.of_robot(robot)
    server = Server(own.server.name)
    if not own.model.strip():
        whose = f" for robot {robot}" if language.robots else ""
        raise InputError(
            f"The team {name} needs a model{whose}. Name one with --set team.model=NAME, and set "
            f"{server.url_variable} to its server's address, and {server.key_variable} if that "
            "needs a key."
        )
    if not is_rehearsal():
        server.check_setup()
