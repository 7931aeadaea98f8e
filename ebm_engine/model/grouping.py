"""Groups of features that are explained as one."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from ebm_engine.errors import ParameterError
from ebm_engine.model.findings import CANCELLING, REDUNDANT
from ebm_engine.model.model import Model
from ebm_engine.text import near_match

_MOST_IN_A_NAME = 3


def with_groups(model: Model, groups: Mapping[str, Iterable[str]]) -> Model:
    """Return the model with these groups in place of its own."""
    if not isinstance(groups, Mapping):
        raise ParameterError(f"The groups must be a dict of lists of features, not {groups!r:.60}.")
    features = [feature.name for feature in model.features]
    checked: dict[str, tuple[str, ...]] = {}
    owners: dict[str, str] = {}
    for name, given in groups.items():
        if not (isinstance(name, str) and name.strip()):
            raise ParameterError(f"A group needs a name, not {name!r}.")
        is_one = isinstance(given, str) or not isinstance(given, Iterable)
        checked[name] = tuple(dict.fromkeys(map(str, [given] if is_one else given)))
        if not checked[name]:
            raise ParameterError(f"The group {name!r} has no feature.")
        for member in checked[name]:
            if member not in features:
                raise ParameterError(
                    f"The group {name!r} names {member!r}, which is not one of the features"
                    f"{near_match(member, features)}."
                )
            if owners.setdefault(member, name) != name:
                raise ParameterError(
                    f"{member!r} cannot be in both the groups {owners[member]!r} and {name!r}."
                )
    alone = {text for name in features if name not in owners for text in (name, model.title(name))}
    if clash := next((name for name in checked if name in alone), None):
        raise ParameterError(f"The group {clash!r} has the name of a feature that is in no group.")
    return replace(model, schema=replace(model.schema, groups=checked))


def group_name(model: Model, members: Iterable[str]) -> str:
    """Name a group after its members, which come strongest first."""
    titles = [model.title(name) for name in members]
    if len(titles) > _MOST_IN_A_NAME:
        titles[_MOST_IN_A_NAME - 1 :] = [f"{len(titles) - _MOST_IN_A_NAME + 1} more"]
    return " + ".join(titles)


def with_suggested_groups(model: Model) -> Model:
    """Also group the features that a finding says cannot be read apart, unless the user has."""
    groups = dict(model.schema.groups)
    features = {feature.name for feature in model.features}
    for kind in (CANCELLING, REDUNDANT):
        for finding in (one for one in model.findings or () if one.kind == kind):
            free = features.difference(*groups.values())
            members = tuple(name for name in (finding.feature, *finding.others) if name in free)
            if len(members) > 1 and (name := group_name(model, members)) not in features:
                groups.setdefault(name, members)
    return replace(model, schema=replace(model.schema, groups=groups))
