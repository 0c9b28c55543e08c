"""Users' programs spell out these names. A release adds its new ones, and never changes or removes one."""

import inspect
from operator import attrgetter

import pytest

import midview

PARAMETERS = {
    "view": ["pictures", "order", "settings"],
    "disparity": ["pictures", "order", "settings"],
    "Engine": ["settings"],
    "Engine.set": ["self", "settings"],
    "Engine.get": ["self", "keyword"],
    "Engine.load_settings": ["self", "path"],
    "Engine.submit": ["self", "pictures", "order", "shot", "seconds", "columns"],
    "Engine.submit_disparity": ["self", "disparity", "eye"],
    "Engine.view": ["self", "settings"],
    "Engine.occlusions": ["self"],
    "Engine.disparity": ["self", "eye"],
    "Engine.confidence": ["self", "eye"],
    "Engine.rig_report": ["self"],
    "Engine.time_stages": ["self", "on"],
    "Engine.stage_times": ["self"],
}


@pytest.mark.parametrize("name", PARAMETERS)
def test_a_call_keeps_its_parameters(name):
    present = inspect.signature(attrgetter(name)(midview)).parameters
    assert [parameter for parameter in present if parameter in PARAMETERS[name]] == PARAMETERS[name]


def test_the_package_keeps_its_names():
    assert {"Engine", "Settings", "disparity", "view"} <= set(midview.__all__)
    assert midview.__version__.startswith("1.")
