"""Exports, which predict without this package."""

from ebm_engine.export.formats import DIALECTS, FORMATS, export_model

__all__ = ["DIALECTS", "FORMATS", "export_model"]
