"""The options of the subcommands that have a language model in them."""

from enum import StrEnum
from typing import Annotated

import typer


class ShownRates(StrEnum):
    stated = "stated"
    hidden = "hidden"


RatesOption = Annotated[
    ShownRates, typer.Option("--rates", help="Whether the text gives the true rates.")
]
Budget = Annotated[
    int | None,
    typer.Option("--budget", metavar="TOKENS", help="The most that models may be sent and write."),
]
OnlyEstimate = Annotated[
    bool, typer.Option("--estimate", help="Print what the models would cost, and stop.")
]
