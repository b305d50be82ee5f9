"""What a council's messages are about."""

from enum import IntEnum


class Topic(IntEnum):
    CALL = 1  # the chair opens a sitting
    PLAN = 2
    SCORES = 3
    CLAIM = 4  # the chair names a disputed fact and value
    FRESHNESS = 5  # how recent a member's evidence on each claim is
    WITNESS = 6  # the chair names who is to speak on a claim
    ERRAND = 7  # the chair asks a free robot to scan a zone
