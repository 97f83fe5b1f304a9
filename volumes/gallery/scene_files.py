"""A lecturer's own scene: the variable `scene` of a Python file.

Opening one runs its code. So only the command line makes a `SceneFile`; a bare path is refused everywhere.
"""

import ast
import inspect
from collections.abc import Callable
from contextlib import chdir
from copy import copy
from functools import partial
from pathlib import Path

from attrs import evolve

from volumes.errors import InputError
from volumes.formats.files import naming
from volumes.formats.scenes import is_python_file
from volumes.gallery.lesson import Lesson, Setup, unwrapped
from volumes.geometry.mesh.intake import triangles_of
from volumes.scene.lights import Light
from volumes.scene.scene import Scene
from volumes.techniques.registry import STENCIL
from volumes.techniques.user_files import UserFile


class SceneFile(UserFile):
    """Nothing is run until `load`.

    An animation that fails raises an InputError. But if it is `forgiving`, that only sets `mistake`.
    """

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.forgiving, self.mistake = False, ""
        self.lights: list[Light] = []  # as the file last gave them, before anything moved them
        self._docstring = ""

    def load(self, time: float = 0) -> Scene:
        """Runs the file, in its own folder, and poses its scene."""
        self.source()  # if the folder is missing, say that the file is
        with chdir(self.path.resolve().parent):
            variables = self.run()
        scene = variables.get("scene")
        if not isinstance(scene, Scene):
            raise InputError(self._what_is_wrong(scene) if "scene" in variables else self._what_is_missing())
        lights, animations = [copy(light) for light in scene.lights], list(scene.animations)
        for animation in animations:
            self._animate(animation, time, strict=True)
        with naming(self.path.name):  # what drawing would refuse
            evolve(scene, animations=[]).pose(time)
            scene.camera.axes()
            for index, item in enumerate(scene.objects):
                if len(item.mesh.faces):
                    with naming(f"scene.objects[{index}]"):
                        triangles_of(evolve(item, transform=None))
        scene.animations = [partial(self._animate, animation) for animation in animations]
        self.lights, self.mistake = lights, ""
        self._docstring = inspect.cleandoc(str(variables["__doc__"] or ""))
        return scene

    def lesson(self) -> Lesson:
        """The scene as a lesson. The file's docstring gives a title, in its first line, and a text."""
        scene = self.load()
        title, _, text = self._docstring.partition("\n")
        return Lesson(
            name=self.path.stem,
            title=title.removesuffix(".") or self.path.stem,
            text=unwrapped(text.strip()),
            build=lambda: Setup(scene, STENCIL.make()),
        )

    def _animate(self, animation: Callable[[float], None], time: float, *, strict: bool = False) -> None:
        code = getattr(animation, "__code__", None)
        is_here = code is not None and Path(code.co_filename).name == self.path.name
        try:
            with self.calling_their_code(code.co_firstlineno if code and is_here else None):
                animation(time)
        except InputError as error:
            mistake = f"{error} (at {time:.3g} s)"
            if strict or not self.forgiving:
                raise InputError(mistake) from error.__cause__
            self.mistake = self.mistake or mistake

    def _what_is_wrong(self, value: object) -> str:
        lines = self._lines_that_set_scene()
        place = self.path.name + (f", line {max(lines)}" if lines else "")
        kind = f"{type(value).__module__.partition('.')[0]}.{type(value).__name__}".removeprefix("builtins.")
        advice = "call it, as in scene = build()" if callable(value) else "sv.stage makes one from meshes"
        return f"{place}: `scene` must be a volumes.Scene, not {'None' if value is None else kind}; {advice}"

    def _what_is_missing(self) -> str:
        if lines := self._lines_that_set_scene():
            return (
                f"{self.path.name}, line {max(lines)}: `scene` must be set at the top level of the file, "
                'not in a function or under `if __name__ == "__main__":`'
            )
        return f"{self.path.name} has no variable `scene`; set one, as in scene = sv.stage(mesh)"

    def _lines_that_set_scene(self) -> list[int]:
        with self.calling_their_code():  # it may have been saved again since it ran
            nodes = list(ast.walk(ast.parse(self.source())))
        names = [node for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
        functions = [
            node.lineno for node in nodes if isinstance(node, ast.FunctionDef) and node.name == "scene"
        ]
        return functions or [name.lineno for name in names if name.id == "scene"]


def from_command_line(source: str) -> SceneFile | str:
    """A source that the user has typed. Only such a one may be a Python file, whose code is run."""
    return SceneFile(Path(source)) if is_python_file(source) else source
