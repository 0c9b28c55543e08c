"""What the program may rely on: first for any weights, then for the shipped ones."""

import pytest
import torch
from torch import nn

from training import evaluate, losses, reference
from training.imaging import dilate
from training.inpainting import Disocclusions
from training.scenes import Sampler
from training.viewpoint import UNKNOWN, Viewpoint


def board_before_wall(x, wall=4, board=24, width=160, height=48):
    """The picture and the map at position x of a reddish board before a bluish wall, each with a random texture."""
    noise = torch.rand(2, 3, height, 3 * width, generator=torch.Generator().manual_seed(1)) * 0.25
    back, front = noise + torch.tensor([[0.1, 0.3, 0.6], [0.7, 0.2, 0.1]])[..., None, None]
    column = torch.arange(width)
    on_board = (column + round(x * board) >= 80) & (column + round(x * board) < 120)
    picture = torch.where(
        on_board, front[..., width + column + round(x * board)], back[..., width + column + round(x * wall)]
    )
    return picture[None], torch.where(on_board, board, wall).float().expand(1, 1, height, width)


def stereo_pair(**scene):
    return tuple(torch.stack(eyes, 1) for eyes in zip(*(board_before_wall(x, **scene) for x in (0, 1)), strict=True))


def multiply_adds(network, *inputs):
    counts = []
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d):
            layer.register_forward_hook(lambda conv, _, out: counts.append(out.numel() * conv.weight[0].numel()))
    network(*inputs)
    return sum(counts)


def test_layers_suit_tensor_cores_and_stay_within_budget(untrained):
    for layer in untrained.modules():
        if isinstance(layer, nn.Conv2d):
            assert layer.kernel_size in ((1, 1), (3, 3))
            assert layer.in_channels % 16 == layer.out_channels % 16 == 0
    pair, maps = stereo_pair(height=32)
    to_1080p = 1920 * 1088 / (160 * 32)
    assert 200e9 < multiply_adds(untrained.depth, pair, maps) * to_1080p < 246e9
    assert 50e9 < multiply_adds(untrained.view, pair, maps, Viewpoint.at(0.5)) * to_1080p < 85e9


@pytest.mark.parametrize("eye", [0, 1])
def test_an_eye_is_returned_exactly_and_approached_without_a_jump(untrained, eye):
    pair, maps = stereo_pair()
    pair = (pair * 255).round() / 255

    def difference(step):
        return (untrained.view(pair, maps, Viewpoint.at(eye + step)).paint(pair) - pair[:, eye]).abs().max() * 255

    assert difference(0) < 0.01
    assert max(difference(-1e-4), difference(1e-4)) < 1
    assert difference(0.25) > 20


def disocclusion_at(x, transposed=False):
    """What is inpainted beside the board, as seen from position x with the left eye alone."""
    picture, truth = board_before_wall(x)
    z_buffer = Viewpoint.at(x).splat(0, board_before_wall(0)[1])
    picture = torch.where(z_buffer > UNKNOWN, picture, 1)
    turn = (lambda plane: plane.mT.contiguous()) if transposed else (lambda plane: plane)
    parallax = torch.tensor([0, x] if transposed else [x, 0])
    holes = Disocclusions.find(turn(z_buffer), *parallax, truth.min())
    colour = holes.stretched(turn(picture))[1]
    texture = holes.texture(turn(picture), dilate(holes.disparity, 3))
    return [turn(plane) for plane in (holes.known, holes.disparity, colour, texture)]


@pytest.mark.parametrize("transposed", [False, True])
def test_a_disocclusion_takes_the_backgrounds_depth_colour_and_texture(transposed):
    known, disparity, colour, texture = disocclusion_at(1, transposed)
    hole = (..., slice(96, 116))
    assert not known[hole].any()
    assert (disparity[hole] == 4).all()
    assert colour[hole].mean((0, 2, 3)).tolist() == pytest.approx([0.225, 0.425, 0.725], abs=0.03)
    assert texture[hole].std() > 0.04
    assert not (texture * known).any()


def test_inpainted_texture_moves_with_the_background():
    nearer, farther = disocclusion_at(1)[3][..., 96:116], disocclusion_at(2)[3][..., 92:112]
    assert (nearer - farther).abs().mean() < 0.05 * nearer.abs().mean()


@pytest.mark.parametrize(("width", "height"), [(1, 1), (7, 5), (36, 20)])
def test_any_size_works(untrained, width, height):
    pair, raw = torch.rand(1, 2, 3, height, width), torch.rand(1, 2, 1, height, width)
    maps = untrained.depth(pair, raw * 50).disparity
    view = untrained.view(pair, maps, Viewpoint.at(1.7, -0.4)).paint(pair)
    assert view.shape == pair[:, 0].shape
    assert view.isfinite().all()


@pytest.mark.parametrize(("wall", "board"), [(4, 24), (-28, -8), (-12, 36)])
def test_shipped_weights_mend_a_map_and_draw_the_middle_view(shipped, wall, board):
    pair, truth = stereo_pair(wall=wall, board=board)
    raw = truth.clone()
    raw[:, 0, :, 16:28, 92:104] += 15
    depth = shipped.depth(pair, raw)
    assert losses.bad_pixels(depth.disparity[:, 0, :, 16:28, 92:104], truth[:, 0, :, 16:28, 92:104]) < 5
    view = shipped.view(pair, depth.disparity, Viewpoint.at(0.5)).paint(pair)
    assert losses.psnr(view, board_before_wall(0.5, wall, board)[0]) > 27


def test_shipped_weights_fit_float16_at_the_widest_range(shipped):
    pair = torch.rand(1, 2, 3, 64, 96).round()
    maps = (torch.rand(1, 2, 1, 64, 96) - 0.5) * 1024
    with evaluate.Activations(shipped) as activations:
        shipped.depth(pair, maps)
        shipped.view(pair, maps, Viewpoint.at(3, -1))
    assert 1 < activations.largest < torch.finfo(torch.float16).max / 8


def test_shipped_weights_do_well_on_held_out_scenes(shipped):
    figures = evaluate.score(shipped, Sampler(12, 0, 192, 96, held_out=True), 1)
    assert figures["mended maps, bad-2, %"] < 0.5 * figures["raw maps, bad-2, %"]
    assert figures["confidence above 0.9, % of pixels"] > 50
    assert figures["confidence above 0.9, bad-1, %"] < 5
    assert figures["between the eyes, dB"] > 32
    assert figures["dead channels in the worst layer, %"] < 50


@pytest.mark.parametrize("path", reference.OUTPUTS, ids=lambda path: path.name)
def test_the_programs_reference_output_is_from_the_shipped_weights(path):
    output = reference.OUTPUTS[path]().flatten()
    saved = torch.frombuffer(bytearray(path.read_bytes()), dtype=output.dtype)
    assert ((output.int() - saved).abs() <= 1).float().mean() > 0.99
