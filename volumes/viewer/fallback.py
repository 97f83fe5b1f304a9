"""What the window shows while the kernels that a view needs are being compiled."""

from attrs import evolve

from volumes.compiling import Policy, StillCompiling, following, is_compiling
from volumes.gl import state
from volumes.scene.scene import Scene
from volumes.techniques.base import NoShadows
from volumes.techniques.stencil.optimized import Stencil
from volumes.view.description import View
from volumes.view.painter import Painter, Picture

NOTICES = (
    "",
    "Showing plain hard shadows while this is compiled for your machine. That is done only once.",
    "Showing no shadows while they are compiled for your machine. That is done only once.",
    "Compiling for your machine. That is done only once.",
)
WHOLE, HARD_SHADOWS, NO_SHADOWS, NO_OBJECTS = range(len(NOTICES))


class FallbackPainter:
    """Paints as much of a view as it can without waiting for the compiler."""

    def __init__(self, painter: Painter) -> None:
        self.painter, self._level = painter, WHOLE
        self._wanted: object = None
        self._empty: Scene | None = None

    @property
    def notice(self) -> str:
        return NOTICES[self._level]

    def is_current(self, view: View) -> bool:
        return self.painter.is_current(self._reduced(view))

    def paint(self, view: View) -> Picture:
        while True:
            reduced = self._reduced(view)
            try:
                with following(Policy.NEVER_WAIT if self._level < NO_OBJECTS else Policy.SOONEST):
                    return self.painter.paint(reduced)
            except StillCompiling:
                state.reset()
                self._level += 1

    def _reduced(self, view: View) -> View:
        # Try the whole view again only when that may succeed.
        wanted = view.scene, list(map(type, view.techniques)), set(view.overlays), view.probe, bool(view.haze)
        if wanted != self._wanted or not is_compiling():
            self._wanted, self._level, self._empty = wanted, WHOLE, None
        if self._level == WHOLE:
            return view
        plain = Stencil() if self._level == HARD_SHADOWS else NoShadows()
        view = evolve(
            view, technique=plain, rival=view.rival and plain, overlays=set(), probe=None, step=None
        )
        view.haze_density = 0
        if self._level == NO_OBJECTS:
            view.scene = self._empty = self._empty or evolve(view.scene, objects=[], animations=[])
        return view
