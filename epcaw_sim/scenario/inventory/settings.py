"""The `inventory` section of a scenario."""

import codecs
import io
import re
from datetime import date
from typing import Annotated, Literal

from pydantic import Field, field_validator

from epcaw_sim.files.section import Section

MAX_COLUMNS = 1_000

Column = Annotated[int, Field(ge=1, le=MAX_COLUMNS)] | str | None
DateOrder = Literal["day-first", "month-first", "year-first"]

# Python counts these as text encodings, but they undo escapes or differ from machine to machine.
_NOT_FOR_FILES = re.compile(r".*escape|idna|punycode|undefined|charmap|mbcs|oem")


class ColumnSettings(Section):
    product: Column = Field(None, description="The column's heading, or its number from 1.")
    location: Column = Field(None, description="Its heading or number.")
    quantity: Column = Field(None, description='Its heading or number, or `""` if all is in stock.')
    counted: Column = Field(None, description='That of the count\'s date, or `""` for none.')


class InventorySettings(Section):
    file: str = Field(
        "", description="A CSV or TSV file. It replaces `stock.products` and `stock.items`."
    )
    encoding: str | None = Field(
        None, description='A codec, such as `"cp1251"`. Unset: UTF-8, UTF-16 or Windows-1252.'
    )
    columns: ColumnSettings = ColumnSettings()
    dates: DateOrder | None = Field(
        None, description="How to read a date like 01/02/25. Unset: as the whole column shows."
    )
    today: date | None = Field(
        None, description="The day of step 0. Unset: that of the items' latest count."
    )
    day: float = Field(0.25, ge=0, le=1_000, description="Trips by which a day ages a record.")
    oldest: int = Field(
        365, ge=0, le=50_000, description="Days beyond which a record is taken to be no older."
    )
    depth: int | None = Field(
        None,
        ge=1,
        le=20,
        description="Leading parts of a path that give its zone. Unset: the fewest that differ.",
    )

    @field_validator("encoding")
    @classmethod
    def _decodes_text(cls, name: str | None) -> str | None:
        if name is not None and not _is_text_codec(name):
            raise ValueError('should name an encoding of text, such as "cp1251" or "shift_jis"')
        return name


def _is_text_codec(name: str) -> bool:
    try:
        io.TextIOWrapper(io.BytesIO(), name)  # refuses codecs such as base64
        return not _NOT_FOR_FILES.fullmatch(codecs.lookup(name).name)
    except (LookupError, ValueError):
        return False
