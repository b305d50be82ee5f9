"""Every key of a team file whose `kind` is "llm"."""

from typing import Any, Literal

from pydantic import Field

from epcaw_sim.files.section import Section, Share
from epcaw_sim.teams.parts.remedies.settings import RemedySettings

MAX_CANDIDATES = 9
# The keys that may change between two sittings of one evaluation.
UPKEEP: dict[str, Any] = {
    **dict.fromkeys(("description", "prompts", "cache", "remedies"), True),
    "server": {"timeout", "backoff", "concurrency"},
}


class RoleSettings(Section):
    roles: bool = Field(False, description="A Planner, an Executor and a Diagnoser, or one mind.")
    candidates: int = Field(3, ge=1, le=MAX_CANDIDATES, description="Plans to ask for.")
    selection: Literal["own", "mean", "variance", "ips"] = Field("own", description="The rule.")
    floor: Share = Field(0.6, description="A plausible plan has this share of the best mean score.")
    mean_weight: float = Field(
        0.2, ge=0, le=100, description="`variance` picks the highest of this × mean − deviation."
    )
    critic: bool = Field(False, description="A critic attacks each plan before it is scored.")
    constraints: bool = Field(
        False, description="The Diagnoser writes one after a plan that overruled the Planner."
    )


class ServerSettings(Section):
    temperature: float = Field(0.7, ge=0, le=2, description="Of every call.")
    reply_tokens: int = Field(400, ge=1, le=10**6, description="The most in one reply.")
    reasoning: bool = Field(False, description="Send `max_completion_tokens` and no temperature.")
    structured: bool = Field(True, description="Send each reply's JSON schema.")
    retries: int = Field(2, ge=0, le=10, description="Further tries at one question.")
    timeout: float = Field(120, gt=0, le=3600, description="Seconds to wait for a reply.")
    backoff: float = Field(1, ge=0, le=60, description="Seconds before a retry; it then doubles.")
    concurrency: int = Field(4, ge=1, le=256, description="Calls under way at once, in a process.")


class LanguageSettings(Section):
    version: Literal[1] = Field(1, description="The version of this format.")
    description: str = Field("", description="One line for `epcaw list`.")
    kind: Literal["llm"] = Field("llm", description="How robots choose actions.")
    model: str = Field("", description="The model's name, as the server knows it.")
    prompts: str | None = Field(None, description="A folder whose files replace shipped prompts.")
    beliefs: bool = Field(False, description="Show the model its robot's built-in beliefs.")
    pause: int = Field(5, ge=1, description="The fewest steps between a robot's two decisions.")
    max_calls: int | None = Field(None, ge=0, description="A cap on calls in an episode.")
    max_tokens: int | None = Field(None, ge=0, description="A cap on tokens in an episode.")
    cache: bool | str = Field(True, description="Keep replies on disk; or the folder for them.")
    council: RoleSettings = RoleSettings()
    server: ServerSettings = ServerSettings()
    remedies: RemedySettings = RemedySettings()
