"""Screenshots of the viewer. They need a display; `python -m docs.figures` brings its own."""

import time

import attrs
from PIL import Image

from volumes.gallery.lessons import LESSONS
from volumes.view import navigation
from volumes.view.painter import SETTLING_SECONDS
from volumes.viewer import actions
from volumes.viewer.kinds import MAP, STENCIL
from volumes.viewer.launch import open_window, viewer_in
from volumes.viewer.screenshots import window_pixels
from volumes.viewer.session import Probe, Session

SIZE = 960, 540
SCENE_SIZE = 650, 540  # beside the panel


def window(session):
    session.open_lesson(LESSONS["silhouette"])
    actions.flip_control(session)


def slice_(session):
    session.open_lesson(LESSONS["cube"])


def texel(session):
    session.open_lesson(LESSONS["acne"])
    session.probe = Probe(navigation.fitted(session.camera, SCENE_SIZE), SCENE_SIZE, (284, 420))


def compare(session):
    session.open_lesson(LESSONS["courtyard"])
    session.switch(MAP)
    session.setup.technique = attrs.evolve(session.setup.technique, size=256)
    session.rival, session.setup.overlays = STENCIL, {"errors"}


def pixel(session):
    session.open_lesson(LESSONS["counting"])
    actions.flip_control(session)
    session.probe = Probe(navigation.fitted(session.camera, SCENE_SIZE), SCENE_SIZE, (290, 372))
    session.setup.overlays = {"volumes"}
    session.own_camera = navigation.panned(navigation.orbited(session.camera, -1.0, -0.2), 0.02, -0.06)


def frozen(session):
    session.open_lesson(LESSONS["cascades"])
    actions.flip_control(session)
    session.setup.overlays = {"cascades", "cascade-boxes", "light-view"}
    session.toggle_frozen()
    session.own_camera = navigation.panned(navigation.zoomed(session.camera, 3), 0.25, 0.1)


def fill(session):
    session.open_lesson(LESSONS["courtyard"])
    session.setup.overlays = {"fill"}


def steps(session):
    session.open_lesson(LESSONS["camera-in-shadow"])
    actions.flip_control(session)
    session.step = 1


def sight(session):
    session.open_lesson(LESSONS["soft"])
    actions.flip_control(session)
    session.time = 3
    session.probe = Probe(navigation.fitted(session.camera, SCENE_SIZE), SCENE_SIZE, (272, 366))


def wedges(session):
    session.open_lesson(LESSONS["soft"])
    actions.flip_control(session)
    session.setup.overlays = {"wedges"}
    session.own_camera = navigation.orbited(session.camera, 1.0, -0.15)


def main():
    first = LESSONS["silhouette"]
    session = Session(first.build(), first.name, first, paused=True)
    with viewer_in(open_window(SIZE), session) as viewer:
        for arrange in (window, slice_, texel, compare, pixel, frozen, fill, steps, sight, wedges):
            arrange(session)
            for _ in range(3):  # a draft, the full picture, and labels that have found their size
                viewer.draw(0)
                time.sleep(SETTLING_SECONDS)
            picture = Image.fromarray(window_pixels(viewer.window.get_framebuffer_size()))
            picture.save(f"docs/images/viewer-{arrange.__name__.strip('_')}.webp", quality=90)


if __name__ == "__main__":
    main()
