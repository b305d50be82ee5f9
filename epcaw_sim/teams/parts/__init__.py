"""The parts that join a planning team's loop. A team file's keys choose them."""
