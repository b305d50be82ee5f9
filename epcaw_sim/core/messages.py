"""What the radio carries."""

from epcaw_sim.core.arrays import Array, Record, fields
from epcaw_sim.core.facts import CERTAIN, Reading

MAX_FIELDS = 20
MAX_WIDTH = 31  # bits in a field
MAX_SENDS = 64  # messages from one robot in one step
TOPIC_BITS = 4
EVIDENCE_TOPIC = 0
SCORES_TOPIC = 3  # the first field says what is scored, and the rest are the sender's opinions
CHANNEL_TOPIC = 9  # a learned message, in a scenario with radio.channel
CHANNEL_WIDTH = 16  # its bits fill fields this wide, each from the lowest bit up
EVERYONE = -1

# The fields of a message whose topic is evidence, in order.
EVIDENCE_FIELDS = ("fact", "value", "reading", "times", "robot", "step")

MESSAGE = fields(
    sender="i2",
    to="i2",  # a robot, or EVERYONE
    topic="i2",
    step="i4",  # when it was sent
    fields=("i4", (MAX_FIELDS,)),
    bits=("u1", (MAX_FIELDS,)),  # the width of each field; 0 for those not in use
)


def bits_for(choices: int) -> int:
    """The width of a field that tells so many things apart."""
    return max(1, (int(choices) - 1).bit_length())


def evidence_choices(rules: Record, facts: Array, robots: int) -> list[int]:
    """How many values each of EVIDENCE_FIELDS can take."""
    values = int(facts["values"].max())
    return [len(facts), values, Reading.SLIPPED + 1, CERTAIN + 1, robots, int(rules.steps) + 1]
