import logging
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import midview

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.parametrize("preset", ["fast", "balanced", "best"])
def test_views_are_the_programs(program, files, pair, tmp_path, preset):
    program("render", *files, "--preset", preset, "--position", 0.3, "-o", tmp_path / "view.png")
    expected = cv2.imread(str(tmp_path / "view.png"))[..., ::-1]
    assert_array_equal(midview.view(*pair, position=0.3, preset=preset), expected)


def test_disparity_is_the_programs(program, files, pair, tmp_path):
    program("disparity", *files, "--preset", "balanced", "-o", tmp_path / "map.pfm")
    assert_array_equal(midview.disparity(*pair), cv2.imread(str(tmp_path / "map.pfm"), cv2.IMREAD_UNCHANGED))


@pytest.mark.parametrize(
    "convert",
    [
        lambda rgb: rgb.astype(np.uint16) * 257,
        lambda rgb: (rgb.astype(np.uint16) * 257).astype(">u2"),
        lambda rgb: rgb.astype(np.float32) / 255,
        lambda rgb: np.dstack([rgb, np.full_like(rgb[..., 0], 255)]),
        np.asfortranarray,
        lambda rgb: np.broadcast_to(rgb[::-1].copy()[::-1], rgb.shape),
    ],
)
def test_each_kind_of_array_gives_the_same_view_in_that_kind(pair, convert):
    view, expected = midview.view(*map(convert, pair)), convert(midview.view(*pair))
    assert view.dtype.name == expected.dtype.name
    assert_array_equal(view, expected)


def test_bgr_grey_and_packed_pictures(pair):
    expected = midview.view(*pair)
    assert_array_equal(midview.view(*(eye[..., ::-1] for eye in pair), order="bgr"), expected[..., ::-1])
    assert_array_equal(midview.view(np.hstack(pair), layout="sbs"), expected)
    assert_array_equal(midview.view(*(eye[..., 1] for eye in pair), position=0), pair[0][..., 1])


def test_many_cameras_return_the_middle_one(demo, pair):
    middle = cv2.imread(str(demo(0.5)))[..., ::-1].copy()
    assert cv2.PSNR(midview.view(pair[0], middle, pair[1]), middle) > 45


def test_keywords_take_python_values_with_the_preset_first(tmp_path):
    engine = midview.Engine(p2=61, preset="best", range=(-8, 55), display_size=(64, 48), swap_eyes=True, paths=8)
    values = [engine.get(keyword) for keyword in ("p2", "range", "display_size", "swap_eyes", "paths")]
    assert values == ["61", "-8:55", "64x48", "true", "8"]
    (tmp_path / "a.toml").write_text("p2 = 70\n")
    engine.load_settings(tmp_path / "a.toml")
    assert engine.get("p2") == "70"


def test_masks_and_the_rigs_report(pair):
    engine = midview.Engine()
    engine.submit(pair[0], np.roll(pair[1], 3, axis=0))
    assert abs(engine.rig_report()["vertical_offset_px"]) == pytest.approx(3, abs=0.2)
    assert 0 < (engine.confidence() == 0).mean() < 0.5
    assert not np.array_equal(engine.confidence("right"), engine.confidence())
    assert engine.view(viewpoint=(0.5, 0.2, 0)).shape == pair[0].shape
    assert set(np.unique(engine.occlusions())) == {0, 255}


def test_a_moved_view_is_timed_without_matching(pair):
    engine = midview.Engine()
    engine.time_stages()
    engine.submit(*pair)
    engine.view()
    assert "match" in engine.stage_times()
    engine.view(position=0.2)
    assert engine.stage_times().keys() & {"match", "warp"} == {"warp"}


def test_a_given_map_is_used_and_its_holes_are_filled(pair):
    given = np.full(pair[0].shape[:2], 6.5)
    given[50:60, 100:110] = np.nan
    engine = midview.Engine()
    engine.submit(*pair)
    with pytest.raises(ValueError, match="limit"):
        engine.submit_disparity(given * 1000)
    engine.submit_disparity(given)
    assert_array_equal(engine.disparity(), 6.5)


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda a, b: midview.view(a, b[1:]), ValueError, "differ in size"),
        (lambda a, b: midview.view(a.transpose(2, 0, 1), b), ValueError, "channels last"),
        (lambda a, b: midview.view(a[:0], b[:0]), ValueError, "1x1"),
        (lambda a, b: midview.view(a.astype(int), b), TypeError, "int64"),
        (lambda a, b: midview.view("left.png", b), TypeError, "not str"),
        (lambda a, b: midview.view(a), ValueError, "layout"),
        (lambda a, b: midview.view(a, b, position=float("nan")), ValueError, "position"),
        (lambda a, b: midview.view(a, b, positon=0.3), TypeError, "position"),
        (lambda a, b: midview.view(a, b, order="gbr"), ValueError, "order"),
        (lambda a, b: midview.Engine().submit(a, b, shot="next"), ValueError, "continues"),
        (lambda a, b: midview.Engine().view(), ValueError, "no frame"),
        (lambda a, b: midview.Engine().load_settings("absent.toml"), RuntimeError, "absent.toml"),
    ],
)
def test_wrong_calls_raise_with_their_cause(pair, call, kind, words):
    with pytest.raises(kind, match=words):
        call(*pair)


def test_notices_go_to_logging(pair, caplog, capfd):
    with caplog.at_level(logging.INFO, "midview"):
        midview.view(*pair)
    assert "computing" in caplog.text
    assert capfd.readouterr().err == ""


def test_four_threads_share_an_engine_or_have_their_own(pair):
    positions = [index / 8 for index in range(8)]
    expected = [midview.view(*pair, position=position) for position in positions]
    shared = midview.Engine()
    shared.submit(*pair)
    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(lambda position: shared.view(position=position), positions)), expected)
        assert_array_equal(list(pool.map(lambda position: midview.view(*pair, position=position), positions)), expected)


def test_the_video_example(program, tmp_path):
    film, output = tmp_path / "film.mp4", tmp_path / "middle.avi"
    program("render", "demo", "--demo-size", "320x180", "--frames", "0:5", "--display", "sbs", "-o", film)
    subprocess.run([sys.executable, EXAMPLES / "video_loop.py", film, output], check=True)
    written = cv2.VideoCapture(str(output))
    assert written.get(cv2.CAP_PROP_FRAME_COUNT) == 5
    assert written.read()[1].shape == (180, 320, 3)


def test_the_other_matchers_example(demo, files, tmp_path):
    subprocess.run([sys.executable, EXAMPLES / "other_matcher.py", *files, tmp_path / "view.png"], check=True)
    view, middle, left = (cv2.imread(str(path)) for path in (tmp_path / "view.png", demo(0.5), files[0]))
    assert cv2.PSNR(view, middle) > cv2.PSNR(left, middle) + 5
