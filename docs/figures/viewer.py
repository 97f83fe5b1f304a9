"""Screenshots of the viewer. They need a display; `python -m docs.figures` brings its own."""

import time

import attrs
from PIL import Image

from volumes.gallery.lessons import LESSONS
from volumes.gl.contexts.windows import open_window
from volumes.techniques.registry import MAP, STENCIL
from volumes.view import navigation
from volumes.view.description import Probe
from volumes.view.opening import open_view
from volumes.view.painter import SETTLING_SECONDS
from volumes.viewer import actions
from volumes.viewer.launch import viewer_in, window_pixels
from volumes.viewer.session import Session

SIZE = 960, 540
SCENE_SIZE = 650, 540  # beside the panel


def window(session):
    session.open(LESSONS["silhouette"])
    actions.flip_control(session)


def slice_(session):
    session.open(LESSONS["cube"])


def texel(session):
    session.open(LESSONS["acne"])
    session.view.probe = Probe(navigation.fitted(session.view.camera), SCENE_SIZE, (284, 420))


def compare(session):
    session.open(LESSONS["courtyard"])
    session.switch(MAP)
    session.view.technique = attrs.evolve(session.view.technique, size=256)
    session.view.rival, session.view.overlays = STENCIL.make(), {"errors"}


def pixel(session):
    session.open(LESSONS["counting"])
    actions.flip_control(session)
    session.view.probe = Probe(navigation.fitted(session.view.camera), SCENE_SIZE, (290, 372))
    session.view.overlays = {"volumes"}
    session.view.own_camera = navigation.panned(
        navigation.orbited(session.view.camera, -1.0, -0.2), 0.02, -0.06
    )


def frozen(session):
    session.open(LESSONS["cascades"])
    actions.flip_control(session)
    session.view.overlays = {"cascades", "cascade-boxes", "light-view"}
    session.toggle_frozen()
    session.view.own_camera = navigation.panned(navigation.zoomed(session.view.camera, 3), 0.25, 0.1)


def fill(session):
    session.open(LESSONS["courtyard"])
    session.view.overlays = {"fill"}


def steps(session):
    session.open(LESSONS["camera-in-shadow"])
    actions.flip_control(session)
    session.view.step = 1


def sight(session):
    session.open(LESSONS["soft"])
    actions.flip_control(session)
    session.view.time = 3
    session.view.probe = Probe(navigation.fitted(session.view.camera), SCENE_SIZE, (272, 366))


def wedges(session):
    session.open(LESSONS["soft"])
    actions.flip_control(session)
    session.view.overlays = {"wedges"}
    session.view.own_camera = navigation.orbited(session.view.camera, 1.0, -0.15)


def main():
    session = Session(open_view("silhouette"), paused=True)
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
