"""Exports, which predict without this package."""

from ebm_engine.export.formats import DIALECTS, FORMATS, PICTURES, export_model

__all__ = ["DIALECTS", "FORMATS", "PICTURES", "export_model"]
