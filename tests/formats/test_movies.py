import sys
import weakref

import av
import numpy as np
import pytest

import volumes as sv
from volumes.formats.export.movies import Timing, is_movie, save_movie, timing_of
from volumes.formats.export.output import save_picture

COLORS = [(230, 30, 30), (30, 200, 60), (20, 60, 240), (128, 128, 128)]


@pytest.mark.parametrize(("size", "saved"), [((64, 48), (64, 48)), ((33, 21), (34, 22)), ((1, 1), (2, 2))])
def test_an_mp4_has_its_frames_in_order_with_their_colours(size, saved, tmp_path):
    frames = (np.full((size[1], size[0], 3), color, np.uint8) for color in COLORS)
    save_movie(frames, Timing(0.32, 12.5), tmp_path / "a 100%d: b.mp4")
    with av.open(tmp_path / "a 100%d: b.mp4") as file:
        codec = file.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt, (codec.width, codec.height)) == ("h264", "yuv420p", saved)
        read = list(file.decode())
    assert [frame.time for frame in read] == pytest.approx([0, 0.08, 0.16, 0.24])
    # BT.709 with video levels, as the file's tags say.
    luma = 16 + 219 / 255 * np.dot(COLORS, [0.2126, 0.7152, 0.0722])
    assert [frame.to_ndarray()[0, 0] for frame in read] == pytest.approx(luma, abs=2)
    assert abs(np.array([frame.to_ndarray(format="rgb24")[0, 0] for frame in read], int) - COLORS).max() <= 4


def test_an_mp4_is_streamed_and_so_may_be_longer_than_a_gif(tmp_path):
    made = []

    def frames():
        for _ in range(20):
            assert sum(each() is not None for each in made) <= 2
            made.append(weakref.ref(frame := np.zeros((16, 16, 3), np.uint8)))
            yield frame

    save_movie(frames(), Timing(1, 20), tmp_path / "out.mp4")
    assert len(made) == 20 and timing_of("out.mp4", (1920, 1080), 600, 60).frames == 36_000
    with pytest.raises(sv.InputError, match="limit"):
        timing_of("out.gif", (1920, 1080), 600, 20)


def test_a_failure_halfway_keeps_the_old_mp4(tmp_path):
    def frames():
        yield np.zeros((16, 16, 3), np.uint8)
        raise KeyboardInterrupt

    (tmp_path / "out.mp4").write_text("precious")
    with pytest.raises(KeyboardInterrupt):
        save_movie(frames(), Timing(1, 2), tmp_path / "out.mp4")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_the_extra_is_named_if_av_is_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    with pytest.raises(sv.InputError, match=r"shadow-volumes\[mp4\]"):
        is_movie("out.mp4", (64, 48), None)


def test_the_widest_webp_is_written_and_a_wider_one_refused(tmp_path):
    save_picture(np.zeros((1, 16_383, 3), np.uint8), tmp_path / "wide.webp")
    with pytest.raises(sv.InputError, match="16,383"):
        save_picture(np.zeros((16_384, 1, 3), np.uint8), tmp_path / "tall.webp")
    assert [path.name for path in tmp_path.iterdir()] == ["wide.webp"]
