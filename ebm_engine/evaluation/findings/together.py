"""Features that move together."""

from ebm_engine.model import Bins, Model, with_suggested_groups


def related_features(model: Model, bins: Bins) -> dict[str, list[str]]:
    """Suggest named groups of the features that move together in these rows."""
    groups = with_suggested_groups(model).schema.groups
    return {name: list(members) for name, members in groups.items()}
