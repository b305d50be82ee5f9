"""What each role of one robot remembers. Nothing here passes to another robot."""

from collections import deque
from dataclasses import dataclass, field

from epcaw_sim.teams.llm.quoting import quoted

_PLANS, _CONSTRAINTS, _REMARKS = 5, 5, 8  # the latest that a prompt holds

# Whether a role remembers plans that succeeded, and plans that failed.
_KEEPS = {
    "solo": (True, False),
    "planner": (False,),
    "executor": (True, False),
    "diagnoser": (True,),
    "critic": (),
    "member": (True, False),
}


@dataclass
class RoleMemory:
    plans: list[tuple[bool, str]] = field(default_factory=list)  # success, and what happened
    constraints: deque[str] = field(default_factory=lambda: deque(maxlen=_CONSTRAINTS))
    remarks: deque[str] = field(default_factory=lambda: deque(maxlen=_REMARKS))

    def hear(self, sender: int, step: int, text: str) -> None:
        self.remarks.append(f"- Robot {sender} said at step {step}: {quoted(text)}")

    def of(self, role: str) -> str:
        plans = [told for success, told in self.plans if success in _KEEPS[role]][-_PLANS:]
        lines = [f"- {told}" for told in plans]
        if role in ("planner", "member"):
            lines += [f"- Constraint from the Diagnoser: {quoted(c)}" for c in self.constraints]
        return "\n".join([*lines, *self.remarks]) or "Nothing yet."
