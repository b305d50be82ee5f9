"""Where the own posterior is no fair standard, the figures that rest on it are left out.

It reads evidence alone. A team that also sends messages of its own may rightly believe more, and
comparing the two would punish it for listening.
"""

from epcaw_sim.core.arrays import Array
from epcaw_sim.core.decision import Decision
from epcaw_sim.core.messages import EVIDENCE_TOPIC
from epcaw_sim.core.site import Site, slot
from epcaw_sim.tracking.fields import OWN, OWN_ANSWERS, OWN_BELIEFS, OWN_STATEMENTS
from epcaw_sim.tracking.state import Sight
from epcaw_sim.tracking.statements import statements_in

_ROUNDING = 1e-6


class Fairness:
    """One episode's."""

    def __init__(self) -> None:
        self.unfair: set[str] = set()  # fields of the summary
        self._own_words = False

    def note_topic(self, topic: int) -> None:
        """Of messages that the team has sent."""
        self._own_words |= topic != EVIDENCE_TOPIC

    def note(self, decision: Decision, sight: Sight, site: Site, built_in: Array) -> None:
        """The built-in beliefs read evidence alone too, so whatever repeats them is fair game."""
        if sight == Sight.TRUTH:
            self.unfair.update(OWN, ["recurrent_plans"])  # it may know that a record holds again
        if sight != Sight.OWN or not self._own_words:
            return
        if "stock" in (decision.beliefs or ()):
            self.unfair.update(OWN_BELIEFS, OWN_ANSWERS)
        if "order" in (decision.beliefs or ()):
            self.unfair.update(OWN_ANSWERS)
        for robot, said in statements_in(decision) if decision.plans or decision.calls else ():
            believed = built_in[robot, slot(site.facts[said.fact], said.value)]
            if abs(said.probability - believed) > _ROUNDING:
                self.unfair.update(OWN_STATEMENTS)
