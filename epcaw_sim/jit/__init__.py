"""Compiling with numba. Nothing outside this package touches numba's internals."""
