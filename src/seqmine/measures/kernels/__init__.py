"""The compiled side of the measures. Importing any of it loads Numba, so declarations do that only when called."""
