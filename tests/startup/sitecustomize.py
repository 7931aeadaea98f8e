"""Python runs this at the start of each process that the tests make, as conftest.py arranges."""

import gc

# By default, the collector takes a fifth of the time in which the libraries are imported.
gc.set_threshold(50_000)
