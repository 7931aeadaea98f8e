"""What a reader must know of a combination's shape, and of the shapes of its two columns."""

from ebm_engine.model import Model, Term
from ebm_engine.text import listing


def sharing_sentence(model: Model, term: Term) -> str:
    """Say which other shapes share this one's effect, since none can change without the others."""
    (name,), combinations = model.feature_names(term), model.schema.combinations
    if name in combinations:
        own = [model.title(one) for one in combinations[name] if one in model.term_names]
        on_top = f" This comes on top of the effect of {listing(own)}, so read them together."
        return (
            f"Each level is a combination of two categories.{on_top * bool(own)} A combination "
            "that training did not see adds nothing."
        )
    if users := [one for one in model.used_formulas if name in combinations.get(one, ())]:
        titles = listing(map(model.title, users))
        return f"This is only a part of its effect, as it also acts through {titles}."
    return ""
