"""Calls that were written against the release still bind as they did."""

import inspect

import pytest
from released.observing import PACKAGES, members, recorded, signature


def assert_takes_the_same(released, function):
    def by_position(parameters):
        return [one for one in parameters if one[1].startswith("POSITIONAL")]

    now = signature(function)
    assert [one for one in released if one not in now] == [], function
    assert by_position(now)[: len(by_position(released))] == by_position(released), function
    added = [one for one in now if one not in released and not one[1].startswith("VAR_")]
    assert [name for name, _, default in added if default is None] == [], function


@pytest.mark.parametrize("path", recorded("names"))
def test_a_public_name_keeps_its_parameters_and_members(path):
    (package, name), released = path.split("."), recorded("names")[path]
    assert name in PACKAGES[package].__all__
    thing = getattr(PACKAGES[package], name)
    if "signature" in released:
        assert_takes_the_same(released["signature"], thing)
    if "members" in released:
        assert set(released["bases"]) <= {base.__name__ for base in thing.__mro__}
        assert set(released["members"]) - members(thing) == set()
        for member, parameters in released["members"].items():
            if parameters is None:
                assert not inspect.isfunction(getattr(thing, member, None)), member
            else:
                assert_takes_the_same(parameters, getattr(thing, member))
