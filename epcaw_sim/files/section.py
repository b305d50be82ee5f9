"""What the sections of scenario files and team files are made of."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

Share = Annotated[float, Field(ge=0, le=1)]
Trips = Annotated[float, Field(gt=0, le=10_000)]
Period = Annotated[float, Field(ge=0, le=1_000)]
Index = Annotated[int, Field(ge=0, le=1_000_000)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)
