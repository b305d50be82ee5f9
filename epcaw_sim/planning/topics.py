"""What the shipped teams' messages are about."""

from enum import IntEnum

from epcaw_sim.core.messages import SCORES_TOPIC


class Topic(IntEnum):
    CALL = 1  # the chair opens a sitting
    PLAN = 2
    SCORES = SCORES_TOPIC
    CLAIM = 4  # a robot asks about facts and values
    HANDOVER = 8  # an order's item and zone, where handovers go by radio
    FRESHER = 12  # a robot asks for evidence on claims that is no older than a given step
    WORDS = 15  # a robot's own words, as UTF-8
