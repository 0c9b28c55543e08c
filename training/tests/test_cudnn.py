"""The peer benchmark times the layers that the networks run. Only its list of layers can be checked without a card."""

import pytest
import torch

from training import cudnn


def test_the_trace_holds_every_layer_with_its_size(untrained):
    calls = cudnn.trace(untrained.depth)
    assert {call.batch for call in calls} == {2}
    assert {call.layer for call in calls} == {m for m in untrained.depth.modules() if isinstance(m, torch.nn.Conv2d)}
    assert [call.reduction for call in calls if call.layer is untrained.depth.body.encode[2]] == [16, 16, 16]
    assert [call.reduction for call in calls if call.layer is untrained.depth.edges_head] == [2]


def test_timing_is_refused_without_a_card(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(SystemExit, match="NVIDIA card"):
        cudnn.main([])
