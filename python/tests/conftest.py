import os
import subprocess

import cv2
import pytest


@pytest.fixture(scope="session")
def program():
    """Runs the program that $MIDVIEW_PROGRAM names, to make pictures and to compare with."""
    return lambda *arguments: subprocess.run([os.environ["MIDVIEW_PROGRAM"], *map(str, arguments)], check=True)


@pytest.fixture(scope="session")
def demo(program, tmp_path_factory):
    """Writes the demo scene's picture from a position, and returns its path."""
    folder = tmp_path_factory.mktemp("demo")

    def write(position):
        path = folder / f"{position}.png"
        size = ["--demo-size", "320x180", "--frames", "0:1", "--preset", "balanced"]
        program("render", "demo", *size, "--position", position, "-o", path)
        return path

    return write


@pytest.fixture(scope="session")
def files(demo):
    return demo(0), demo(1)


@pytest.fixture(scope="session")
def pair(files):
    return tuple(cv2.imread(str(path))[..., ::-1].copy() for path in files)
