"""What a council's messages are about."""

from enum import IntEnum


class Topic(IntEnum):
    CALL = 1  # the chair opens a sitting
    PLAN = 2
    SCORES = 3
    CLAIM = 4  # a robot asks about facts and values
    HANDOVER = 8  # an order's item and zone, where handovers go by radio
    WORDS = 15  # a robot's own words, as UTF-8
