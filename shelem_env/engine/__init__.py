"""The rules as Numba kernels. Private: kernels check no bounds, so callers validate first."""
