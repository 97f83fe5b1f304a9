"""The figures on a lesson's page. Their words stay text, and their diagrams stand apart from the scene."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from attrs import evolve, frozen
from PIL import Image, ImageFilter

from volumes.arrays import Floats, Pixels
from volumes.course.site import shimmer
from volumes.formats.export.movies import Timing
from volumes.gallery.lesson import Control
from volumes.render.overlays import OVERLAYS
from volumes.render.overlays.steps import describe
from volumes.render.overlays.subject import Legend
from volumes.techniques.base import NoShadows, Workings
from volumes.techniques.registry import TECHNIQUES, entry_of
from volumes.view.description import View
from volumes.view.headless import ViewRenderer
from volumes.view.probing import can_probe
from volumes.view.wording import in_words

STOPS = 5  # along a slider, besides its fault and its cure
MOST_PASSES = 12
MOVIE = Timing(seconds=2, fps=8)
COMPARED = "stencil", "map", "blob"
POINTS_ACROSS = 520  # fewer than in a slide, so that rings and lines are still seen on a phone
MIDDLE = np.array([0.5, 0.5])


@frozen
class Stored:
    """A picture's file."""

    file: str
    size: tuple[int, int]


@frozen(kw_only=True)
class Figure:
    label: str  # on its button
    caption: str
    scene: Stored | None
    title: str = ""  # of the technique
    remark: str = ""
    legends: Sequence[Legend] = ()
    diagrams: Sequence[tuple[str, Stored]] = ()
    insets: Sequence[tuple[str, Stored]] = ()
    movie: Sequence[Stored] = ()
    still: "Figure | None" = None  # that makes the movie's point


@frozen
class Figures:
    cover: Stored
    heading: str  # of the states
    states: list[Figure]
    first: int  # the state that the page opens at
    wipe: list[Figure]  # the fault and the cure, or neither
    passes: list[Figure]


@frozen
class Illustrator:
    renderer: ViewRenderer
    store: Callable[[Pixels], Stored]

    def figures(self, view: View) -> Figures:
        """All of a lesson's figures. Its control must be set to the cure."""
        view = evolve(view, text_scale=view.size[0] / POINTS_ACROSS)
        control, moving, place = view.control, _camera_moves(view), self._place_to_click(view)
        cover = self.store(self._plain(view))

        def state(label: str, caption: str) -> Figure:
            return self._state(view, label, caption, place, moving=moving)

        heading, states, first, wipe = "", [], 0, []
        if control:
            values = stops(control)
            heading, first = control.label, values.index(control.fault)
            for value in values:
                view.choose(value)
                states.append(state(in_words(value), _described(control, value)))
            fault, cure = states[first], states[values.index(control.cure)]
            if control.has_fault and fault.still and cure.still:
                wipe = [fault.still, cure.still]
            elif control.has_fault:
                view.choose(control.fault)
                faulty = self.store(self._plain(view))
                wipe = [evolve(fault, scene=faulty, legends=()), evolve(cure, scene=cover, legends=())]
            view.choose(control.cure)
        elif view.overlays or place is not None:
            states = [state(view.title, view.title)]
        else:  # there is nothing to set, so the page does what the viewer's number keys do
            heading, own = "Technique", view.technique
            for entry in (TECHNIQUES[name] for name in COMPARED):
                view.technique = own if entry == entry_of(own) else entry.make()
                states.append(state(entry.title, entry.title))
            view.technique = own
        return Figures(cover, heading, states, first, wipe, self._passes(view))

    def _figure(self, view: View, label: str, caption: str) -> Figure:
        pieces = self.renderer.pieces(view)
        return Figure(
            label=label,
            caption=caption,
            scene=None if pieces.scene is None else self.store(pieces.scene),
            title=pieces.title,
            remark=pieces.remark,
            legends=pieces.legends,
            diagrams=[(name, self.store(pixels)) for name, pixels in pieces.diagrams.items()],
            insets=[(name, self.store(pixels)) for name, pixels in pieces.insets],
        )

    def _state(self, view: View, label: str, caption: str, place: Floats | None, *, moving: bool) -> Figure:
        view = view.copy()
        if place is not None and can_probe(view.technique):
            view.pose()
            view.click(place)
        figure = self._figure(view, label, caption)
        if not moving or figure.scene is None:
            return figure
        later = MOVIE.times(view.time)[1:]
        scenes = (self.renderer.pieces(evolve(view, time=time)).scene for time in later)
        figure = evolve(
            figure, movie=[figure.scene, *(self.store(each) for each in scenes if each is not None)]
        )
        if Workings.DEPTH_MAPS not in view.technique.can_show:
            return figure
        marked = self.store(shimmer.shimmer_marked(view, later[2::4]))
        caption = "The whole movie in one picture"
        return evolve(
            figure, still=Figure(label=label, caption=caption, scene=marked, legends=[shimmer.LEGEND])
        )

    def _passes(self, view: View) -> list[Figure]:
        """A figure for each pass, with no overlays. Of very many passes, the first ones and the last."""
        view = evolve(view, overlays=set())
        names, figures = self.renderer.passes(view), []
        for step, name in enumerate(names):
            if step < MOST_PASSES - 1 or step == len(names) - 1:
                caption = f"Pass {step + 1} of {len(names)}: {name}. {describe(names, step)}"
                figures.append(
                    evolve(self._figure(evolve(view, step=step), str(step + 1), caption), title="")
                )
        return figures

    def _plain(self, view: View) -> Pixels:
        overlays = {name for name in view.overlays if not OVERLAYS[name].is_inset}
        return self.renderer.render(evolve(view, overlays=overlays, legend=False))

    def _place_to_click(self, view: View) -> Floats | None:
        """A page cannot be clicked, so where a lesson's hint asks for a click, the page makes one.

        It goes where the lesson's control changes the picture most, or else into a shadow.
        """
        if view.shows("slice"):
            return MIDDLE  # as in the viewer
        if not (view.lesson and "click" in view.lesson.hint.lower()):
            return None
        control, bare = view.control, evolve(view, overlays=set(), samples=1)
        cured = self._plain(bare)
        if not control or control.fault == control.cure:
            return most_changed(cured, self._plain(evolve(bare, technique=NoShadows())))
        bare.choose(control.fault)
        faulty = self._plain(bare)
        bare.choose(control.cure)  # the views share their scene
        return most_changed(cured, faulty)


def most_changed(before: Pixels, after: Pixels) -> Floats:
    """A place from (0, 0) to (1, 1) that has changed, among others that have, and away from the borders."""
    change = abs(before.astype(int) - after).mean(axis=-1).astype(np.uint8)
    height, width = change.shape
    around = np.asarray(Image.fromarray(change).filter(ImageFilter.GaussianBlur(width / 200)))
    central = np.outer(np.hanning(height), np.hanning(width)) ** 0.5
    row, column = np.unravel_index(np.argmax(central * change * around), change.shape)
    return np.array([(column + 0.5) / width, (row + 0.5) / height])


def _camera_moves(view: View) -> bool:
    """Whether the camera is animated. Then the fault may need a movie, as shimmer does."""
    scene, shots = view.scene, []
    for time in (view.time + MOVIE.seconds, view.time):
        scene.pose(time)
        shots.append(np.array([scene.camera.eye, scene.camera.target]))
    return not np.array_equal(shots[0], shots[1])


def stops(control: Control) -> list[Any]:
    if control.choices:
        return list(control.choices)
    least, most = control.span
    if control.is_whole:
        count = int(most - least + 1) if most - least < 2 * STOPS else STOPS
        spread = [round(each) for each in np.linspace(least, most, count)]
    else:
        spread = [min(max(float(f"{each:.2g}"), least), most) for each in np.linspace(least, most, STOPS)]
    return sorted({control.fault, control.cure, *spread})


def _described(control: Control, value: Any) -> str:
    roles = {control.fault: " (the fault)", control.cure: " (the cure)"} if control.has_fault else {}
    return f"{control.label}: {in_words(value)}{roles.get(value, '')}"
