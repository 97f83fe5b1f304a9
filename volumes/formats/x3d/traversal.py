"""Scene graph traversal. A node that is USEd three times is visited three times, with three transforms."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
from attrs import define, field

from volumes import limits
from volumes.arrays import Floats
from volumes.errors import InputError
from volumes.formats.files import naming, suffix_of
from volumes.formats.model import Model
from volumes.formats.x3d.animation import Timeline
from volumes.formats.x3d.parsing.linker import LinkedFile, Linker
from volumes.formats.x3d.parsing.nodes import Node, Omissions
from volumes.formats.x3d.transforms import billboard_matrix, rotation_matrix, transform_matrix
from volumes.geometry.transforms import measured_from

X3D_SUFFIXES = (".x3d", ".x3dv", ".wrl", ".vrml", ".x3dz", ".x3dvz", ".wrz")
ModelReader: TypeAlias = Callable[[Path], Model]  # reads an Inline that is in some other format


@define(eq=False)
class LocalFrame:
    """The coordinate system of the children of `node`, and whether they are shown."""

    parent: "LocalFrame | None"
    node: Node
    choice: int | None = None  # which child of a Switch
    scale: float = 1  # from one file's unit of length to another's
    viewpoint: "NodeUse | None" = None  # what a Billboard turns towards
    matrix: Floats = field(init=False)
    shown: bool = field(init=False)
    moving: bool = field(init=False)
    in_billboard: bool = field(init=False)

    def __attrs_post_init__(self) -> None:
        self.in_billboard = self.node.kind == "Billboard" or bool(self.parent and self.parent.in_billboard)

    def start(self, viewpoint: "NodeUse | None") -> None:
        """Place it for the first time. Its parent, and the viewpoint's frame, must have been started."""
        self.viewpoint = viewpoint if self.node.kind == "Billboard" else None
        followed = self.parent, self.viewpoint
        self.moving = bool(self.node.driven) or any(each and each.moving for each in followed)
        self.update()

    def update(self, _time: float = 0) -> None:
        node, parent = self.node, self.parent
        self.matrix = parent.matrix if parent else np.eye(4)
        if "translation" in node:
            self.matrix = self.matrix @ transform_matrix(node)
        if node.kind == "Billboard":
            self.matrix = self.matrix @ billboard_matrix(node["axisOfRotation"], *self._viewer())
        if self.scale != 1:
            self.matrix = self.matrix @ np.diag([self.scale] * 3 + [1])
        chosen = self.choice is None or self.choice == node["whichChoice"]
        self.shown = bool(chosen and node["visible"] and (parent is None or parent.shown))

    def _viewer(self) -> tuple[Floats, Floats]:
        """The way to the viewer, and the viewer's up, in the coordinates of `matrix`."""
        eye, up = np.array([0.0, 0, 1, 0]), np.array([0.0, 1, 0, 0])  # with no viewpoint, far off along +z
        if view := self.viewpoint:
            eye = view.frame.matrix @ np.r_[view.node["position"], 1]
            up = view.frame.matrix @ rotation_matrix(view.node["orientation"]) @ up
        inverse = np.linalg.pinv(np.nan_to_num(self.matrix[:3, :3]))  # a scale may be zero, or overflow
        return inverse @ measured_from(self.matrix[:3, 3], eye)[:3], inverse @ up[:3]


@define(eq=False)
class ShapeRange:
    """The shapes in a group, which come one after another in `Traversal.shapes`."""

    start: int
    stop: int = 0


class NodeUse(NamedTuple):
    """One use of a node, with its place in the scene graph."""

    node: Node
    frame: LocalFrame
    group: ShapeRange  # the shapes that a local light here would light
    world: ShapeRange  # the shapes that a global light here would light
    opened: tuple[Path, ...]  # the chain of Inlines: the main file first, and the node's own file last

    @property
    def moving(self) -> bool:
        return self.frame.moving or bool(self.node.driven)


class Traversal:
    """Lists the shapes and the other nodes of a file and of its Inlines, in the file's order."""

    def __init__(self, path: Path, timeline: Timeline, omissions: Omissions, read_model: ModelReader) -> None:
        self.shapes: list[NodeUse] = []  # Shapes, and the Inlines in `models`
        self.others: list[NodeUse] = []
        self.models: dict[Node, Model] = {}
        self._timeline, self._omissions = timeline, omissions
        self._read_model = read_model
        self._linker = Linker(omissions)
        self._files: dict[Path, LinkedFile | Model] = {}
        self._inline_paths: dict[Node, Path | None] = {}
        self._frames: list[LocalFrame] = []
        self._visits = 0

        document = self._document(path, 0)
        root = Node("Group", "", document.source, 0)
        everything = ShapeRange(0)
        frame = self._frame(None, root, scale=document.source.metres_per_unit)
        for node in document.roots:
            self._visit(NodeUse(node, frame, everything, everything, (path.resolve(),)), 1)
        everything.stop = len(self.shapes)
        self.viewpoint = view = self.bound("Viewpoint", "OrthoViewpoint")
        self._frames.sort(key=lambda frame: frame.in_billboard)  # the viewpoint is placed before those
        for frame in self._frames:
            frame.start(None if view is None or view.frame.in_billboard else view)
        timeline.steps += [frame.update for frame in self._frames if frame.moving]

    def bound(self, *kinds: str) -> NodeUse | None:
        """The node that a browser would bind: the first of its kind outside any Inline."""
        return next((use for use in self.others if use.node.kind in kinds and len(use.opened) == 1), None)

    def _frame(
        self, parent: LocalFrame | None, node: Node, choice: int | None = None, scale: float = 1
    ) -> LocalFrame:
        self._frames.append(LocalFrame(parent, node, choice, scale))
        return self._frames[-1]

    def _document(self, path: Path, depth: int) -> LinkedFile:
        document = self._linker.read(path, depth)
        self._timeline.wire(document.routes)
        return document

    def _visit(self, use: NodeUse, depth: int) -> None:
        self._visits += 1
        limits.check(self._visits, limits.INSTANCES, "placed nodes")
        limits.check(depth, limits.NESTING, "levels of nesting")
        node = use.node
        if not node.get("visible", True) and "visible" not in node.driven:
            return
        if node.kind == "Shape":
            self.shapes.append(use)
        elif node.kind == "Inline":
            self._inline(use, depth)
        elif "children" in node:
            group = ShapeRange(len(self.shapes))
            for child, frame in self._children(node, use.frame):
                self._visit(NodeUse(child, frame, group, use.world, use.opened), depth + 1)
            group.stop = len(self.shapes)
        else:
            self.others.append(use)

    def _children(self, node: Node, outer: LocalFrame) -> list[tuple[Node, LocalFrame]]:
        children = node["children"]
        if node.kind == "LayerSet":
            # Layers count from 1. If `order` names none of them, all are shown.
            ordered = [each for number, each in enumerate(children, 1) if number in node["order"]]
            children = ordered or children
            if len(children) > 1:
                self._omissions.skip("drawing each Layer over the last (they are merged)")
        if node.kind == "Billboard":
            self._omissions.skip("turning a Billboard to any camera but the file's")
        if node.kind != "Switch":
            frame = self._frame(outer, node)
            return [(child, frame) for child in children[: 1 if node.kind == "LOD" else None]]
        choices = range(len(children))
        if "whichChoice" not in node.driven:
            choices = choices[max(node["whichChoice"], 0) : max(node["whichChoice"] + 1, 0)]
        return [(children[index], self._frame(outer, node, index)) for index in choices]

    def _inline(self, use: NodeUse, depth: int) -> None:
        node = use.node
        if node not in self._inline_paths:
            file = self._omissions.find(node["url"], node.source.path) if node["load"] else None
            self._inline_paths[node] = file and file.resolve()
        path = self._inline_paths[node]
        if path is None:
            return
        if path in use.opened:
            raise InputError(f"{node.source.line(node.line)}: Inline of {path.name} includes itself, a cycle")
        if path not in self._files:
            self._files[path] = self._read(path, depth)
        content = self._files[path]
        metres = 1 if isinstance(content, Model) else content.source.metres_per_unit
        frame = self._frame(use.frame, node, scale=metres / node.source.metres_per_unit)
        group = ShapeRange(len(self.shapes))
        inside = NodeUse(node, frame, group, use.world if node["global"] else group, (*use.opened, path))
        if isinstance(content, Model):
            self.models[node] = content
            self.shapes.append(inside)
        else:
            for root in content.roots:
                self._visit(inside._replace(node=root), depth + 1)
        group.stop = len(self.shapes)

    def _read(self, path: Path, depth: int) -> LinkedFile | Model:
        if suffix_of(path) in X3D_SUFFIXES:
            return self._document(path, depth)
        with naming(path):
            model = self._read_model(path)
        self._timeline.steps += model.animations
        self._timeline.duration = max(self._timeline.duration, model.duration)
        return model
