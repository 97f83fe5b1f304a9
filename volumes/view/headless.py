"""From a view to pixels, with its labels and with no window."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

import numpy as np
from attrs import evolve, frozen

from volumes.arrays import Pixels
from volumes.errors import InputError
from volumes.gl.api import GL
from volumes.gl.contexts.opening import open_context
from volumes.gl.device import Device
from volumes.gl.failures import guarded, reporting_errors
from volumes.gl.targets import Target, kept_target
from volumes.render.matting import with_alpha
from volumes.render.overlays import OVERLAYS, seen_among
from volumes.render.overlays.subject import Findings, Legend
from volumes.view.description import View
from volumes.view.painter import Painter, Picture
from volumes.view.probing import can_probe
from volumes.view.wording import caption_of, legends_of, note_on, title_of

INSET_ROOM = 2560  # the most pixels across the picture that insets are cut from


@frozen(eq=False, kw_only=True)
class Pieces:
    """What a slide lays over its picture, kept apart, so that a page can show each at a readable size."""

    scene: Pixels | None  # with the lights and a click's marks. A pass that draws only maps has none.
    title: str
    remark: str
    legends: list[Legend]
    diagrams: dict[str, Pixels]  # by their labels: the slice, or a click's card
    insets: list[tuple[str, Pixels]]


class ViewRenderer:
    """Draws in whichever context is current."""

    def __init__(self) -> None:
        self._painter, self._device = Painter(), Device()

    def render(self, view: View) -> Pixels:
        if view.transparent:
            if view.haze:
                raise InputError("haze hides the background, so nothing would be transparent: add --haze 0")
            return with_alpha(lambda color: self.render(evolve(view, transparent=False, backdrop=color)))
        picture = self._painted(view)
        has_labels = view.legend or view.probe or view.rival is not None
        target = self._labelled(view, picture) if has_labels else picture.sides[0].target
        return np.ascontiguousarray(target.read()[..., :3])

    def pieces(self, view: View) -> Pieces:
        """The picture and its labels, kept apart. The view must have no rival."""
        from volumes.view.labels.captions import card_picture

        shown = seen_among(view.overlays, view.technique)
        inset_names = {name for name in shown if OVERLAYS[name].is_inset}
        bare = evolve(view, overlays=shown - inset_names)
        picture = self._painted(bare)
        findings = picture.sides[0].findings
        page = self._labelled(bare, picture, cards=False)
        scene = None if findings.insets else np.ascontiguousarray(page.read()[..., :3])
        remark = findings.headline or note_on(view, picture, 0)

        diagrams: dict[str, Pixels] = {}
        insets: list[tuple[str, Pixels]] = []
        if inset_names or findings.insets:
            more, insets = self._insets(evolve(view, overlays=inset_names))
            findings.legends += more.legends
            if more.diagram is not None:
                diagrams[OVERLAYS["slice"].label] = more.diagram[..., :3]
        # The slice shows the same sums as the card would.
        if view.probe and not diagrams and (card := card_picture(self._device, bare, picture)) is not None:
            diagrams["At the marked point"] = card
        return Pieces(
            scene=scene,
            title=caption_of(view, 0)[0],
            remark=remark,
            legends=legends_of(picture),
            diagrams=diagrams,
            insets=insets,
        )

    def passes(self, view: View) -> list[str]:
        """The names of the passes that can be stepped through."""
        return self._painter.paint_afresh(evolve(view, step=0)).sides[0].passes

    def _painted(self, view: View) -> Picture:
        if view.probe and not can_probe(view.technique):
            raise InputError(f"a probe cannot explain the technique {title_of(view.technique)!r}")
        picture = self._painter.paint_afresh(view)
        if view.step is not None:
            check_pass(view.step, picture.sides[0].passes)
        return picture

    def _insets(self, view: View) -> tuple[Findings, list[tuple[str, Pixels]]]:
        """The insets and their labels. Each is small, so they are cut from a larger picture."""
        times = 2 if 2 * max(view.size) <= INSET_ROOM else 1
        size = times * view.size[0], times * view.size[1]
        side = self._painted(evolve(view, size=size, samples=1, text_scale=None)).sides[0]
        pixels = side.target.read()[..., :3]
        cut = [
            (each.label, pixels[each.top : each.top + each.side, each.left : each.left + each.width])
            for each in side.findings.insets
        ]
        return side.findings, [(label, inset) for label, inset in cut if inset.size]

    def _labelled(self, view: View, picture: Picture, *, cards: bool = True) -> Target:
        from volumes.view.labels.captions import write_onto  # a bare picture need not load Dear ImGui

        page = kept_target(self._device, "page", view.size, GL.GL_RGBA8)
        picture.copy_to(page.name, view)
        write_onto(page, view, picture, cards=cards)
        return page


def check_pass(step: int, passes: list[str]) -> None:
    if step >= len(passes):
        listed = "; ".join(f"{number}: {name}" for number, name in enumerate(passes, 1))
        raise InputError(f"there is no pass {step + 1}: this frame has {len(passes)} ({listed:.300})")


@contextmanager
def view_renderer() -> Iterator[ViewRenderer]:
    """A renderer with an OpenGL context of its own, which lasts for the block."""
    with closing(open_context(headless=True)) as context, guarded(context.current(), reporting_errors()):
        yield ViewRenderer()
