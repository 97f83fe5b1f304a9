"""Drawing a little of everything, so that every kernel is compiled and kept on disk before it is needed."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial

import attrs
from trimesh.creation import torus

import volumes as sv
from volumes.compiling import Policy, following
from volumes.gallery.lesson import Lesson
from volumes.gallery.lessons import LESSONS
from volumes.gl.contexts.opening import open_context
from volumes.techniques.registry import TECHNIQUES, Entry
from volumes.view.description import Probe, View
from volumes.view.opening import open_view
from volumes.view.painter import Painter

SIZE = 64, 48
# Between them they have suns, lamps, spots, instances, skinned meshes, cut-outs and broken ones.
SCENES = "lights", "jump", "leaves", "broken-meshes"


def rehearsals() -> Iterator[tuple[str, Callable[[Painter], None]]]:
    """A name and a job for the library, for each technique in the registry, and for each lesson."""
    yield "Silhouettes and point queries", _library
    for entry in TECHNIQUES.values():
        yield entry.title, partial(_technique, entry)
    for lesson in LESSONS.values():
        yield lesson.title, partial(_lesson, lesson)


def prepare(announce: Callable[[str], object]) -> None:
    with closing(open_context(headless=True)) as context, context.current(), following(Policy.ALWAYS_WAIT):
        painter = Painter(gradual=True)
        for name, rehearse in rehearsals():
            announce(name)
            rehearse(painter)


def _library(painter: Painter) -> None:
    """What programs call without drawing."""
    ring, lamp = torus(1, 0.3), sv.PointLight((2, 4, 3))
    caster, batch = sv.Caster(ring), sv.CasterBatch([ring])
    leaves = LESSONS["leaves"].build().scene
    leaves.blocks(lamp, ring.vertices)
    for _ in range(2):  # rigid, and then deforming
        caster.silhouette(lamp)
        caster.volume(lamp, spike=True)
        batch.volumes(lamp)
        batch.blocks(lamp, ring.vertices)
        ring.vertices = 2 * ring.vertices
        caster.update(ring.vertices)
        painter.paint(View(sv.stage(batch.objects[0]), sv.Stencil(), size=SIZE))
    # A torch casts rays to find nearby walls. A walker uses the same kernels.
    inside = sv.stage(torus(1, 0.3), camera=sv.Camera((0, 0, 0), (0, 0, -1)))
    painter.paint(View(inside, sv.Stencil(), size=SIZE, torch=True))


def _technique(entry: Entry, painter: Painter) -> None:
    for name in SCENES:
        view = _small_view(LESSONS[name])
        view.technique, view.overlays = entry.make(), set()
        _play(view, painter)
    scene = view.scene
    scene.lights = [
        sv.PointLight((1, 6, 2), source_radius=0.3),
        sv.DirectionalLight((1, -2, 1), source_angle=3),
        sv.RectLight((0, 6, 0), (0, -1, 0), size=(1, 1)),
    ]
    for height in None, 10:
        view.own_camera = attrs.evolve(scene.camera, height=height)
        _play(view, painter)


def _lesson(lesson: Lesson, painter: Painter) -> None:
    view = _small_view(lesson)
    _play(view, painter)
    if control := lesson.control:
        for value in control.choices or (control.cure,):
            view.choose(value)
            _play(view, painter)
    view.overlays = {"errors", "silhouettes"}
    view.probe = Probe(view.camera, SIZE, (SIZE[0] // 2, SIZE[1] // 2))
    _play(view, painter)


def _small_view(lesson: Lesson) -> View:
    return attrs.evolve(open_view(lesson, at_fault=True), size=SIZE, samples=1)


def _play(view: View, painter: Painter) -> None:
    """Draws two frames, since other kernels run once things have moved."""
    for _ in range(2):
        view.time += 0.5
        painter.paint(view)
