"""Where the own posterior is no fair standard, the figures that rest on it are left out.

It reads evidence alone, and believes all of it. A team that also sends messages of its own may
rightly believe more, and one that hears liars less. Comparing the two would punish it for that.
"""

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.decision import Decision
from epcaw_sim.core.messages import EVIDENCE_TOPIC
from epcaw_sim.core.site import Laws, Site, slot
from epcaw_sim.planning.topics import Topic
from epcaw_sim.tracking.fields import OWN, OWN_ANSWERS, OWN_BELIEFS, OWN_CHOICES, OWN_STATEMENTS
from epcaw_sim.tracking.state import Sight
from epcaw_sim.tracking.statements import statements_in

_ROUNDING = 1e-6


class Fairness:
    """One episode's."""

    def __init__(self) -> None:
        self.unfair: set[str] = set()  # fields of the summary
        self._may_know_better = False

    def note_messages(self, laws: Laws, topic: int) -> None:
        """That the team has sent."""
        faults = laws.faults
        self._may_know_better |= topic != EVIDENCE_TOPIC or bool(faults.liars and faults.lying)
        if topic == Topic.WORDS:  # what is said in words goes straight into the choice of plan
            self.unfair.update(OWN_CHOICES)

    def note(self, decision: Decision, sight: Sight, site: Site, built_in: Array) -> None:
        """The built-in beliefs read evidence alone too, so whatever repeats them is fair game."""
        if sight == Sight.TRUTH:
            self.unfair.update(OWN, ["recurrent_plans"])  # it may know that a record holds again
        if sight != Sight.OWN or not self._may_know_better:
            return
        if "stock" in (decision.beliefs or ()):
            self.unfair.update(OWN_BELIEFS, OWN_ANSWERS)
        if "order" in (decision.beliefs or ()):
            self.unfair.update(OWN_ANSWERS)
        for robot, said in statements_in(decision) if decision.plans or decision.calls else ():
            believed = built_in[robot, slot(site.facts[said.fact], said.value)]
            if abs(said.probability - believed) > _ROUNDING:
                self.unfair.update(OWN_STATEMENTS)
