"""Stage 5, before a plan is declared: the supervisor is asked about a distrusted record."""

from epcaw_sim.core.arrays import NONE, Array
from epcaw_sim.core.plans import Assumption, Plan
from epcaw_sim.planning.context import PlanningContext
from epcaw_sim.planning.monitor import LONG_SHOT
from epcaw_sim.planning.scoring import PACE
from epcaw_sim.teams.councils.channel import wait
from epcaw_sim.teams.councils.protocol import Stage
from epcaw_sim.teams.parts.experience import NO_RULE, TRUSTED
from epcaw_sim.teams.parts.protocol import Part
from epcaw_sim.teams.toolkit import Planner

# The doubt that is worth a question while questions last as long as the episode. It rises and
# falls with the ratio of the time left to the questions left.
_DOUBT = 0.2
_LEAST_DOUBT = 0.05
_TIME_TO_ACT = 0.5  # trips that must be left when the answer comes


class Questions(Part):
    def __init__(self, context: PlanningContext, rules: list[Array]) -> None:
        self._context, self._rules = context, rules

    def before_commit(self, planner: Planner, plan: Plan) -> Stage[bool]:
        context, supervisor = self._context, planner.views.supervisor
        fact = self._fact_to_check(plan) if supervisor.left else None
        if fact is None or not supervisor.ask(plan.planner, fact):
            return False
        if plan.robot == plan.planner:
            context.set_off(plan)
        yield from wait(context, supervisor.delay)
        return True

    def _fact_to_check(self, plan: Plan) -> int | None:
        context, views = self._context, self._context.views
        rules, holder = context.site.rules, context.known.robots[plan.planner]
        left = holder["deadline"] - views.step - views.supervisor.delay
        if holder["load"] != NONE or left < _TIME_TO_ACT * rules["trip"]:
            return None
        doubt, fact = max((self._doubt(plan.planner, each), each.fact) for each in plan.assumptions)
        # A peer can't set off until it has the order, so the wait comes out of its time.
        if plan.robot != plan.planner and left < PACE * plan.duration and doubt < 1 - LONG_SHOT:
            return None
        scarcity = (1 - views.step / rules["steps"]) / (views.supervisor.left / rules["questions"])
        return fact if doubt > max(_LEAST_DOUBT, _DOUBT * scarcity) else None

    def _doubt(self, robot: int, assumed: Assumption) -> float:
        """0 unless a rule covers the latest word on the fact, and that is too old or refuted."""
        context, fact = self._context, assumed.fact
        sighting, record = context.known.sightings[robot, fact], context.known.ledger[fact]
        kind = context.site.facts["kind"][fact]
        claim = (
            sighting if sighting["value"] != NONE and sighting["step"] >= record["step"] else record
        )
        limit, age = self._rules[kind][robot, claim["value"]], context.views.step - claim["step"]
        if limit == NO_RULE or (age < limit and claim["value"] == assumed.value):
            return 0.0
        by_rule = TRUSTED ** (age / limit) if limit else 1.0
        return 1 - min(assumed.probability, float(by_rule))
