"""A filter that shares no code with the product's, and reads only a question's `given`."""

from math import prod


def chances(fact, now, ages=True):
    prior, hazard, readings = fact["prior"], fact["hazard"], fact["readings"]
    belief, size = list(prior), len(prior)
    for step in range(readings[0]["step"] if readings else now, now + 1):
        if ages and readings and step > readings[0]["step"]:
            moved = sum(b * h for b, h in zip(belief, hazard, strict=True))
            belief = [
                b * (1 - h) + moved * p for b, h, p in zip(belief, hazard, prior, strict=True)
            ]
        for reading in (each for each in readings if each["step"] == step):
            belief = [b * likelihood(reading, value, size) for value, b in enumerate(belief)]
            belief = (
                [b / sum(belief) for b in belief]
                if sum(belief)
                else [float(value == reading["value"]) for value in range(size)]
            )
    return belief


def likelihood(reading, value, size):
    named, rate = value == reading["value"], reading["rate"]
    match reading["type"]:
        case "counted":
            return 1 - rate if named else rate / (size - 1)
        case "tipped":
            return rate * named + (1 - rate) / size
        case "missed":
            return 1 - rate * named
        case "seen":
            return float(named)
    raise AssertionError(reading)


def answer(given, ages=True):
    facts = given["facts"]
    if facts[0]["needed"] < 0:
        return chances(facts[0], given["now"], ages)
    feasible = prod(chances(fact, given["now"], ages)[fact["needed"]] for fact in facts)
    return [feasible, 1 - feasible]
