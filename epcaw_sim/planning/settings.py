"""The parts that a planning team combines. Team files set these keys."""

from pydantic import Field

from epcaw_sim.core.messages import MAX_FIELDS
from epcaw_sim.scenario.schema import Section, Share

MAX_CANDIDATES = MAX_FIELDS - 4  # the scores of one member go in one message


class CouncilSettings(Section):
    size: int = Field(1, ge=1, le=64, description="Members: the order's holder and its nearest.")
    candidates: int = Field(9, ge=1, le=MAX_CANDIDATES, description="Plans that are scored.")
    selection: str = Field(
        "own", description="`own`, `mean`, `variance`, `ips`, `pooling`, or `module:function`."
    )
    floor: Share = Field(0.6, description="A plausible plan is worth this share of the best.")
    mean_weight: float = Field(
        0.2, ge=0, le=100, description="`variance` picks the highest of this × mean − deviation."
    )


class RefineSettings(Section):
    witness: bool = Field(False, description="The freshest witness speaks on each disputed fact.")
    confidence: bool = Field(False, description="Past outcomes correct each stated probability.")
    drift: bool = Field(False, description="Robots learn drift and record error, and assume them.")
    rules: bool = Field(False, description="Learned rules have old records verified by a scout.")
    constraints: bool = Field(
        False, description="A planner that was rightly overruled drops that record from its plans."
    )
