"""Compiles a test's own function, for the types of the arguments that it is given."""

import functools
import types
from typing import Annotated

import numpy as np

from epcaw_sim.jit.decorators import kernel
from epcaw_sim.jit.kernels import KERNELS


def call(function, *arguments):
    return compiled(function, *map(annotation_of, arguments))(*arguments)


def annotation_of(argument):
    if isinstance(argument, np.void):
        return Annotated[np.void, argument.dtype]
    if isinstance(argument, np.ndarray):
        return Annotated[np.ndarray, argument.dtype, ", ".join("n" * argument.ndim)]
    return type(argument)


@functools.cache
def compiled(function, *annotations):
    typed = types.FunctionType(
        function.__code__, function.__globals__, closure=function.__closure__
    )
    typed.__annotations__ = dict(zip(function.__code__.co_varnames, annotations, strict=False))
    made = kernel("a test")(typed)
    if made in KERNELS:  # which is for the product's own
        KERNELS.remove(made)
        made.load()
    return made
