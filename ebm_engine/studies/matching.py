"""Whether two models' scores mean the same thing, so that their shapes can be compared."""

from ebm_engine.model import Model, class_names


def matching_score(model: Model, other: Model, klass: int = 0) -> tuple[int, int] | None:
    """Find the model's score that measures what the other's score for `klass` does.

    Give its position on the class axis and its sign, which is -1 for the opposite of two classes.
    Give None if the two have different targets, classes or scales.
    """
    if (model.target_name, model.loss.link) != (other.target_name, other.loss.link):
        return None
    own, others = class_names(model), class_names(other)
    if model.is_multiclass:  # each score is relative to all the classes
        return (own.index(others[klass]), 1) if set(own) == set(others) else None
    if model.classes is None:
        return 0, 1
    sides, other_sides = _sides(model), _sides(other)
    shared = sides.keys() & other_sides.keys()
    agreement = {sides[level] == other_sides[level] for level in shared}
    if len({sides[level] for level in shared}) < 2 or len(agreement) > 1:
        return None
    return 0, 1 if True in agreement else -1


def _sides(model: Model) -> dict[str, int]:
    """Give each level's class. The names of grouped classes do not say all that they hold."""
    by_name = {name: side for side, name in enumerate(class_names(model))}
    return dict(model.schema.target.class_of_level) or by_name
