"""Errors whose messages are written for the user, not for a developer."""

import inspect
import warnings


class EBMError(ValueError):
    """A mistake that the user can correct. The message names the cause."""


class DataError(EBMError):
    """A file, column or target that cannot be used as it is."""


class ParameterError(EBMError):
    """A setting outside its allowed values."""


class ModelFileError(EBMError):
    """A model file that is damaged, or newer than this release."""


class DataWarning(UserWarning):
    """Data that was accepted, but may not give the result the user expects."""


def warn(message: str) -> None:
    """Issue a DataWarning that points at the user's own line."""
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_globals.get("__name__", "").startswith("ebm_engine."):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, DataWarning, stacklevel=level)
