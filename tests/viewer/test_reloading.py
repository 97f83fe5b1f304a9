"""A Python file's scene in a real window, edited as a lecturer would edit it."""

from tests.viewer.test_window import differing, running, screen  # noqa: F401 (a fixture)

BOX = """import trimesh, volumes as sv
scene = sv.stage(sv.Object(trimesh.creation.box(), material=sv.Material(%s)))
"""


def test_a_save_a_mistake_and_a_drop(screen, tmp_path):  # noqa: F811
    own, other = tmp_path / "own.py", tmp_path / "other.py"
    own.write_text(BOX % "(1, 0, 0)")
    other.write_text("open('ran', 'w')")

    def painted(scene, channel):
        """Below the messages."""
        return scene[110:, :, channel] > 2 * scene[110:].sum(axis=2) / 3 + 20

    with running(screen, tmp_path, own.name, "--paused", "--size", "640x400", "--samples", "1") as user:
        first = user.sees_scene("a red box", lambda scene: painted(scene, 0).sum() > 2000)
        user.xdotool("key", "3")
        user.sees_title("own.py | Shadow map")
        user.drag((600, 300), (560, 330))
        user.sees_scene("the camera to orbit", lambda scene: differing(scene, first) > 0.1)
        red = user.scene()

        own.write_text(BOX % "(1, 0")
        told = user.sees_scene("a message", lambda scene: differing(scene[:40], red[:40]) > 0.1)
        assert (told[110:] == red[110:]).all()

        own.write_text(BOX % "(0, 0, 1)")
        blue = user.sees_scene("a blue box", lambda scene: painted(scene, 2).sum() > 2000)
        assert (painted(blue, 2) == painted(red, 0)).mean() > 0.99  # the camera has stayed
        user.sees_title("own.py | Shadow map")

        user.drop(other)
        user.sees_scene("a long refusal", lambda scene: differing(scene[40:70], blue[40:70]) > 0.3)
        assert not (tmp_path / "ran").exists()

        # A frame that fails drops its shaders, and an empty scene then binds no other.
        own.write_text(BOX % "" + "scene.objects = []")
        user.sees_scene("nothing", lambda scene: scene[110:].std(axis=(0, 1)).max() < 10)
        own.write_text(BOX % "" + "scene.lights[0].objects = ['a name']")
        user.sees_scene("a wide message", lambda scene: (scene[:40, :60, 0] > 200).any())
        own.write_text(
            BOX % "(1, 0, 0)" + "sv.Slide(scene, size=(64, 48)).render()"
        )  # with labels of its own
        user.sees_scene("the red box again", lambda scene: painted(scene, 0).sum() > 2000)
