"""Every key of a team file whose `kind` is "llm"."""

import json
import re
from typing import Any, Literal

from pydantic import Field, JsonValue, field_validator

from epcaw_sim.files.section import Section, Share
from epcaw_sim.teams.parts.remedies.settings import RemedySettings

MAX_CANDIDATES = 9
# The keys that may change between two sittings of one evaluation.
UPKEEP: dict[str, Any] = {
    **dict.fromkeys(("description", "prompts", "cache", "remedies"), True),
    "server": {"timeout", "outage_retries", "backoff", "concurrency", "episodes"},
}


class RoleSettings(Section):
    roles: bool = Field(False, description="A Planner, an Executor and a Diagnoser, or one mind.")
    size: int = Field(1, ge=1, le=16, description="Robots that sit: the chair and its nearest.")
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


class RequestSettings(Section):
    name: str = Field("", description="Use OPENAI_BASE_URL_NAME and OPENAI_API_KEY_NAME.")
    temperature: float = Field(0.7, ge=0, le=2, description="Of every call.")
    reply_tokens: int = Field(400, ge=1, le=10**6, description="The most in one reply.")
    reasoning: bool = Field(False, description="Send `max_completion_tokens` and no temperature.")
    reasoning_effort: str = Field("", description="Sent if set, such as `low`.")
    seed: bool = Field(True, description="Send a seed with each request.")
    structured: bool = Field(True, description="Send each reply's JSON schema.")
    bounds: bool = Field(True, description="A schema bounds numbers, sentences and lists.")
    extra_body: dict[str, JsonValue] = Field({}, description="Further fields of each request.")

    @field_validator("name")
    @classmethod
    def _is_no_address(cls, name: str) -> str:
        if not re.fullmatch(r"([A-Za-z0-9]+(_[A-Za-z0-9]+)*)?", name):
            raise ValueError(
                "it must be a word such as `local`, whose address is in OPENAI_BASE_URL_LOCAL"
            )
        return name

    @field_validator("extra_body")
    @classmethod
    def _can_be_sent(cls, fields: dict[str, JsonValue]) -> dict[str, JsonValue]:
        for name in ("model", "messages", "stream"):
            if name in fields:
                raise ValueError(f"it can't set {name!r}")
        json.dumps(fields, allow_nan=False)
        return fields


class ServerSettings(RequestSettings):
    retries: int = Field(2, ge=0, le=10, description="Further tries after unusable replies.")
    outage_retries: int | None = Field(
        None, ge=0, le=1000, description="Further tries when the server fails; else `retries`."
    )
    timeout: float = Field(120, gt=0, le=3600, description="Seconds to wait for a reply.")
    backoff: float = Field(1, ge=0, le=60, description="Seconds before a retry; it then doubles.")
    concurrency: int = Field(4, ge=1, le=256, description="Calls under way at once, in an episode.")
    episodes: int = Field(32, ge=1, le=256, description="Episodes that wait for it at once.")

    @property
    def overlap(self) -> int:
        """Whoever limits the calls under way, and no more, means that to hold for a whole job."""
        named = self.model_fields_set
        return 1 if "concurrency" in named and "episodes" not in named else self.episodes


class RobotsModel(Section):
    model: str = Field("", description="In place of the team's.")
    server: RequestSettings = RequestSettings()


class LanguageSettings(Section):
    version: Literal[1] = Field(1, description="The version of this format.")
    description: str = Field("", description="One line for `epcaw list`.")
    kind: Literal["llm"] = Field("llm", description="How robots choose actions.")
    model: str = Field("", description="The model's name, as the server knows it.")
    prompts: str | None = Field(None, description="A folder whose files replace shipped prompts.")
    beliefs: bool = Field(False, description="Show the model its robot's built-in beliefs.")
    rates: Literal["stated", "hidden"] = Field("hidden", description="Tell it the true rates.")
    fixed_questions: bool = Field(True, description="Ask where each of an order's items is.")
    pause: int = Field(5, ge=1, description="The fewest steps between a robot's two decisions.")
    max_calls: int | None = Field(None, ge=0, description="A cap on calls in an episode.")
    max_tokens: int | None = Field(None, ge=0, description="A cap on tokens in an episode.")
    cache: bool | str = Field(True, description="Keep replies on disk; or the folder for them.")
    council: RoleSettings = RoleSettings()
    server: ServerSettings = ServerSettings()
    robots: dict[str, RobotsModel] = Field({}, description="By number, a robot's own model.")
    remedies: RemedySettings = RemedySettings()

    @field_validator("robots")
    @classmethod
    def _are_numbers(cls, robots: dict[str, RobotsModel]) -> dict[str, RobotsModel]:
        for name in robots:
            if not re.fullmatch(r"0|[1-9][0-9]{0,5}", name):
                raise ValueError(f"{name!r} is no robot's number, as in robots.1.model")
        return robots

    def of_robot(self, robot: int) -> RobotsModel:
        """Another server inherits nothing, since the team's `extra_body` may hold a secret."""
        own = self.robots.get(str(robot), RobotsModel())
        changes = own.server.model_dump(exclude_unset=True)
        shared = self.server.model_dump(include=set(RequestSettings.model_fields))
        if changes.get("name", self.server.name).upper() != self.server.name.upper():
            shared = {}
        return RobotsModel(
            model=own.model or self.model, server=RequestSettings(**shared | changes)
        )
