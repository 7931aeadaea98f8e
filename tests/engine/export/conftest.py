import pytest

from ebm_engine.export import FORMATS, export_model


@pytest.fixture
def exported(tmp_path):
    """Export a model, and give the file's path."""

    def export(model, format, **options):
        path = tmp_path / f"exported{FORMATS[format]}"
        export_model(model, format, path, **options)
        return path

    return export
