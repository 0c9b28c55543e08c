"""The training loop, the weights' file and the commands."""

import sys

import pytest
import torch
from safetensors.torch import load_file, save_file

from training import average, evaluate, photographs, train
from training.optimiser import orthogonalise
from training.scenes import Sampler
from training.weights import FORMAT, SHIPPED, VERSION, Networks, WeightsError


def test_both_networks_learn_one_batch_and_every_layer_moves():
    trainer = train.Trainer(Networks(), Sampler(2, 1, 64, 32))
    before = {name: weight.clone() for name, weight in trainer.networks.state_dict().items()}
    batch, history = trainer.make_batch(trainer.pool.draw()), []
    trainer.optimiser.set_rate(2e-3)
    for _ in range(15):
        trainer.totals.zero_()
        trainer.learn(batch)
        history.append(trainer.totals[:2].clone())
    assert (history[-1] < history[0] - 0.2).all()
    assert [name for name, weight in trainer.networks.state_dict().items() if torch.equal(weight, before[name])] == []


def test_a_batch_that_is_not_finite_leaves_the_weights_finite():
    trainer = train.Trainer(Networks(), Sampler(1, 0, 32, 16))
    batch = trainer.make_batch(trainer.pool.draw())
    batch.truth[..., 2, 2] = batch.footage.view[..., 2, 2] = torch.nan
    trainer.optimiser.set_rate(1e-3)
    trainer.learn(batch._replace(given_maps=batch.given_maps & False))
    assert all(weight.isfinite().all() for weight in trainer.networks.parameters())


def test_orthogonalising_evens_out_singular_values_and_ignores_padding():
    matrix = torch.randn(1, 16, 48) * torch.logspace(0, -1, 16)[:, None]
    result = orthogonalise(matrix)
    assert torch.linalg.svdvals(result).sub(1).abs().max() < 0.35
    padded = orthogonalise(torch.nn.functional.pad(matrix, (0, 20, 0, 8)))
    torch.testing.assert_close(padded[:, :16, :48], result, atol=1e-4, rtol=0)


def test_the_commands_continue_from_the_shipped_weights_and_score_them(tmp_path, shipped, capsys):
    output, size = tmp_path / "next.safetensors", ["--size", "64", "32"]
    train.main([str(output), "--seconds=0.1", f"--start-from={SHIPPED}", "--no-compile", *size])
    continued = Networks.load(output)
    assert continued.steps > shipped.steps
    assert 0 < (continued.view.colour_head.weight - shipped.view.colour_head.weight).abs().max() < 0.01
    assert list(tmp_path.iterdir()) == [output]
    evaluate.main([str(output), "--batches=1", *size])
    assert "mended maps" in capsys.readouterr().out


def test_averaging_takes_depth_net_halfway_and_view_net_from_the_end(tmp_path, untrained, shipped):
    untrained.save(tmp_path / "start")
    average.main([str(tmp_path / "mean"), str(tmp_path / "start"), str(SHIPPED)])
    mean = Networks.load(tmp_path / "mean")
    halfway = (untrained.depth.head.weight + shipped.depth.head.weight) / 2
    torch.testing.assert_close(mean.depth.head.weight, halfway, atol=2e-3, rtol=0)
    assert torch.equal(mean.view.colour_head.weight, shipped.view.colour_head.weight)


def test_speckle_counts_as_false_edges_and_a_displaced_outline_does_not():
    truth = torch.zeros(1, 2, 1, 20, 40)
    truth[..., 20:] = 10
    found = torch.zeros_like(truth)
    found[..., 22:] = 10
    assert evaluate.false_edges(found, truth) == 0
    found[..., 5, 5] = 10
    assert evaluate.false_edges(found, truth) == pytest.approx(100 * 8 / 800)


def test_photographs_are_scored_with_the_programs_maps(tmp_path, capsys):
    scene = tmp_path / "multiview" / "wall"
    scene.mkdir(parents=True)
    wall = torch.nn.functional.interpolate(torch.rand(1, 3, 15, 60), scale_factor=2, mode="bilinear")[0]
    for index in range(5):
        photographs.write_picture(scene / f"view{index + 1}.png", wall[..., 2 * index : 2 * index + 90])
    photographs.write_picture(scene / "disp1.png", torch.full((3, 30, 90), 32 / 255))
    (scene / "scene.json").write_text('{"disparity_scale": 4}')
    program = tmp_path / "matcher"  # It stands in for midview, and finds a disparity of 8 everywhere.
    pfm = b"Pf\n90 30\n-1\n" + torch.full((30, 90), 8.0).numpy().tobytes()
    (tmp_path / "map.pfm").write_bytes(pfm)
    program.write_text(f"#!{sys.executable}\nimport shutil, sys\nshutil.copy('{tmp_path}/map.pfm', sys.argv[5])\n")
    program.chmod(0o755)

    photographs.main([str(SHIPPED), str(program), str(tmp_path)])
    figures = dict(line.split(": ") for line in capsys.readouterr().out.splitlines()[1:])
    assert float(figures["disparity"]) < 1
    assert float(figures["views"]) > 35


def test_weights_survive_their_file_at_half_precision(tmp_path, untrained):
    untrained.steps = 7
    untrained.save(tmp_path / "w")
    loaded = Networks.load(tmp_path / "w")
    assert loaded.steps == 7
    for name, weight in untrained.state_dict().items():
        assert torch.equal(loaded.state_dict()[name], weight.half().float())


def test_weights_that_are_not_finite_are_not_saved(tmp_path, untrained):
    untrained.view.colour_head.bias[0] = 1e6
    with pytest.raises(WeightsError, match="not finite"):
        untrained.save(tmp_path / "w")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("flaw", ["absent", "cut short", "other version", "missing layer"])
def test_a_wrong_file_is_refused_by_name(tmp_path, flaw):
    path, tensors = tmp_path / "wrong.safetensors", load_file(SHIPPED)
    metadata = {"format": FORMAT, "version": VERSION, "steps": "1"}
    if flaw == "cut short":
        path.write_bytes(SHIPPED.read_bytes()[:-100])
    if flaw == "other version":
        save_file(tensors, path, metadata | {"version": "0"})
    if flaw == "missing layer":
        save_file(dict(list(tensors.items())[1:]), path, metadata)
    with pytest.raises(WeightsError, match=r"wrong\.safetensors"):
        Networks.load(path)
