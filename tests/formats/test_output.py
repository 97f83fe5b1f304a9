import numpy as np
import pytest
from PIL import Image

import volumes as sv
from tests.support.files import saved
from volumes.formats.export.output import replacing, save_picture


@pytest.mark.parametrize("failure", [KeyboardInterrupt, ValueError])
def test_an_interrupted_write_leaves_the_old_file(tmp_path, failure):
    path = saved(tmp_path / "a.txt", "old")
    with pytest.raises(failure), replacing(path) as draft:
        draft.write_text("half")
        raise failure
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_a_picture_is_written_through_a_link_and_keeps_its_permissions(tmp_path):
    target, link = saved(tmp_path / "a.png", "old"), tmp_path / "B.PNG"
    target.chmod(0o640)
    link.symlink_to(target)
    pixels = np.arange(18, dtype=np.uint8).reshape(2, 3, 3)
    save_picture(pixels, link)
    np.testing.assert_array_equal(Image.open(target), pixels)
    assert target.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("name", "cause"),
    [("a.txt", "must end in"), ("gone/a.png", "folder does not exist"), ("b.png", "a folder")],
)
def test_refusals(tmp_path, name, cause):
    (tmp_path / "b.png").mkdir()
    with pytest.raises(sv.InputError, match=cause):
        save_picture(np.zeros((1, 1, 3), np.uint8), tmp_path / name)
