"""The public way to draw."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from threading import RLock
from time import perf_counter
from typing import Self

from volumes.arguments import checked_size
from volumes.arrays import Floats, MatrixLike, Pixels
from volumes.errors import GraphicsError, InputError
from volumes.frame.frame import Frame
from volumes.frame.optimisations import Disabled, all_but
from volumes.frame.stats import FrameStats
from volumes.gl import state
from volumes.gl.api import GL, checking
from volumes.gl.callers_state import preserved
from volumes.gl.contexts.current import claim_driver, forked
from volumes.gl.contexts.opening import Context, open_context
from volumes.gl.device import Device
from volumes.gl.failures import guarded
from volumes.gl.targets import require_bits
from volumes.render.buffers import Buffers, buffers
from volumes.render.callers_view import checked_matrix, matrices_of
from volumes.render.canvas import Canvas, checked_samples, most_samples, present, present_depth
from volumes.render.matting import with_alpha
from volumes.render.passes import draw_frame
from volumes.render.visibility import scattered, transmittance, visibility
from volumes.scene.camera import Camera
from volumes.scene.scene import Scene
from volumes.techniques.base import Technique
from volumes.techniques.registry import Choice, is_users, technique_from


class Renderer:
    """Draws scenes at `size` pixels, with `samples` a pixel or as many as the driver has.

    If an OpenGL context is current, the renderer works in it and leaves its state as it was. Otherwise, or
    with `headless=True`, it makes its own. `disable` names optimisations to switch off. After each frame,
    `stats` says what it cost. Threads that share a renderer take turns.
    """

    def __init__(
        self,
        size: tuple[int, int] = (1280, 720),
        *,
        samples: int = 1,
        headless: bool | None = None,
        disable: Disabled = (),
    ) -> None:
        samples = checked_samples(samples)
        self.size = size
        self.stats: FrameStats = FrameStats()
        self._optimisations: frozenset[str] = all_but(disable)
        self._context: Context = open_context(headless)
        self._device: Device | None = Device()
        self._lock: RLock = RLock()
        self._needs_reset: bool = True
        with guarded(self._context.current()):
            self._samples: int = min(samples, most_samples())

    @property
    def size(self) -> tuple[int, int]:
        """(width, height). It may be changed between frames."""
        return self._size

    @size.setter
    def size(self, size: Sequence[int]) -> None:
        self._size = checked_size(size)

    def draw(
        self,
        scene: Scene,
        technique: Choice = "stencil",
        time: float = 0.0,
        *,
        depth: bool | MatrixLike = False,
    ) -> None:
        """Draws a frame without reading it back. In the caller's context, it fills the current viewport.

        With `depth`, it also writes the depth of the opaque surfaces, so that you can add your own objects.
        True gives the depth for `matrices(scene.camera)`. Or pass your own (4, 4) projection matrix.
        """
        technique = technique_from(technique)
        projection = None if isinstance(depth, bool) else checked_matrix(depth, "depth")
        if depth is not False and not self._context.callers:
            raise InputError(
                "depth needs your own framebuffer: make the renderer while your context is current"
            )
        with self._frame(scene, technique, time) as frame:
            if not self._context.callers:
                self._drawn(frame, technique)
                GL.glFinish()  # the caller cannot reach this context to wait for it
                return
            framebuffer = state.integer(GL.GL_DRAW_FRAMEBUFFER_BINDING)
            viewport = state.integers(GL.GL_VIEWPORT, 4)
            if depth is not False:
                require_bits("depth", 1)
            present(self._drawn(frame, technique), framebuffer, viewport)
            if depth is True:
                projection = self.matrices(scene.camera)[1]
            if projection is not None:
                present_depth(frame, projection, framebuffer, viewport)

    def matrices(self, camera: Camera, *, far: float | None = None) -> tuple[Floats, Floats]:
        """The usual OpenGL (4, 4) `view` and `projection` for this size. Use as `projection @ view @ point`.

        Depth runs from `camera.near` to `far`. By default a perspective camera has no far plane, and an
        orthographic one sees over 1,000 times its height past its target.
        """
        if not isinstance(camera, Camera):
            raise InputError(f"camera must be a Camera, not {camera!r:.40}")
        return matrices_of(camera, self.size, far)

    def render(
        self, scene: Scene, technique: Choice = "stencil", time: float = 0.0, *, alpha: bool = False
    ) -> Pixels:
        """The picture as (height, width, 3) uint8 sRGB, top row first.

        With `alpha`, it has no background, and a fourth channel that is not premultiplied.
        """
        technique = technique_from(technique)
        with self._frame(scene, technique, time) as frame:
            if alpha:
                return with_alpha(lambda color: self._drawn(frame.over(color), technique).pixels())
            return self._drawn(frame, technique).pixels()

    def visibility(self, scene: Scene, technique: Choice = "stencil", time: float = 0.0) -> Floats:
        """(lights, height, width) float32 at pixel centres, without cone, falloff or shadow intensity.

        It is 1 where the light arrives, 0 where it is blocked or the side that is seen faces away from it,
        between the two in a penumbra or behind glass, and NaN where there is no opaque surface.
        """
        technique = technique_from(technique)
        with self._frame(scene, technique, time) as frame:
            return visibility(frame, technique)

    def transmittance(self, scene: Scene, technique: Choice = "stencil", time: float = 0.0) -> Floats:
        """(lights, height, width, 3): `visibility` for each of red, green and blue."""
        technique = technique_from(technique)
        with self._frame(scene, technique, time) as frame:
            return transmittance(frame, technique)

    def buffers(self, scene: Scene, technique: Choice = "stencil", time: float = 0.0) -> Buffers:
        """Depth, normals, the object seen, and each light's cast shadow with the object that casts it."""
        technique = technique_from(technique)
        with self._frame(scene, technique, time) as frame:
            return buffers(frame, technique)

    def scattered(self, scene: Scene, technique: Choice = "stencil", time: float = 0.0) -> Floats:
        """(height, width, 3) float32: the linear light that the haze adds in front of the opaque surfaces."""
        technique = technique_from(technique)
        with self._frame(scene, technique, time) as frame:
            return scattered(frame, technique)

    def close(self) -> None:
        """Frees all that the renderer holds."""
        with nullcontext() if forked() else self._lock:  # a thread that held the lock is gone after a fork
            device, self._device = self._device, None
            if device is not None:
                if self._context.is_reachable():
                    with guarded(self._context.current()):
                        device.release()
                self._context.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @contextmanager
    def _frame(self, scene: Scene, technique: Technique, time: float) -> Iterator[Frame]:
        if not isinstance(scene, Scene):
            raise InputError(f"scene must be a Scene, not {scene!r:.40}")
        claim_driver()
        with self._lock:
            if (device := self._device) is None:
                raise GraphicsError("this renderer has been closed")
            start, uploaded = perf_counter(), device.uploaded_bytes
            scene.pose(time)
            with self._drawing(device, users_code=is_users(technique)), device.frame():
                if self._needs_reset and not self._context.callers:
                    state.reset()
                self._needs_reset = True  # if it fails, it may leave any state
                frame = Frame(device, scene, self.size, optimisations=self._optimisations)
                yield frame
                self._needs_reset = False
            frame.stats.uploaded_bytes = device.uploaded_bytes - uploaded
            frame.stats.memory_bytes = device.memory_bytes
            frame.stats.frame_seconds = perf_counter() - start
            self.stats = frame.stats

    def _drawing(self, device: Device, *, users_code: bool) -> AbstractContextManager[None]:
        """A user's technique may call OpenGL in any way, so it gets all the checks and all the saving."""
        return guarded(
            self._context.current(),
            checking() if users_code else nullcontext(),
            preserved(device, everything=users_code) if self._context.callers else nullcontext(),
        )

    def _drawn(self, frame: Frame, technique: Technique) -> Canvas:
        canvas = frame.device.keep(
            "canvas",
            lambda: Canvas(frame.device, frame.size, samples=self._samples, srgb=frame.scene.srgb),
            stamp=(frame.size, frame.scene.srgb),
        )
        draw_frame(frame, canvas, technique)
        return canvas
