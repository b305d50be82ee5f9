"""What a robot can tell its peers about one value of one fact."""

from typing import Annotated, Any

from epcaw_sim.core.arrays import NONE, Array, Record
from epcaw_sim.core.facts import CERTAIN, EVIDENCE, Reading
from epcaw_sim.core.knowledge import Knowledge
from epcaw_sim.core.site import Site, slot
from epcaw_sim.jit.decorators import inner, kernel
from epcaw_sim.planning.scoring import PLANNER, Members


@inner
def testify(site: Site, known: Knowledge, robot: Any, fact: Any, value: Any, into: Record) -> None:
    """Write the robot's latest evidence on a claim. Its step is NONE if the record is newer."""
    sighting, record = known.sightings[robot, fact], known.ledger[fact]
    absence = known.absences[robot, slot(site.facts[fact], value)]
    into.fact, into.step, into.times = fact, NONE, 1
    if record.value == NONE:
        return
    if absence.times > 0 and absence.step > sighting.step and absence.step >= record.step:
        into.value, into.robot, into.step = value, absence.robot, absence.step
        into.times = absence.times
        into.reading = Reading.IS_NOT if absence.times == CERTAIN else Reading.MISSED
    elif sighting.value != NONE and sighting.step >= record.step:
        into.value, into.robot, into.step = sighting.value, sighting.robot, sighting.step
        into.reading = Reading.IS


@inner
def unpack(message: Record, evidence: Record) -> None:
    """Read a message whose fields are those of EVIDENCE_FIELDS."""
    given = message.fields
    evidence.fact, evidence.value, evidence.reading = given[0], given[1], given[2]
    evidence.times, evidence.robot, evidence.step = given[3], given[4], given[5]


@kernel(PLANNER)
def gather_testimony(
    site: Site,
    known: Knowledge,
    members: Members,
    claims: Annotated[Array, "i8", "claims, 2"],
    testimony: Annotated[Array, EVIDENCE, "members, claims"],
) -> None:
    """Fill `testimony`. A claim is a row of fact and value."""
    for row in range(len(members)):
        for column in range(len(claims)):
            fact, value = claims[column, 0], claims[column, 1]
            testify(site, known, members[row], fact, value, testimony[row, column])
