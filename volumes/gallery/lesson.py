"""What a lesson is, and the kinds of control that it can have."""

from collections.abc import Callable, Mapping
from typing import Any

from attrs import define, field, frozen

from volumes.scene.scene import Scene
from volumes.techniques.base import Technique
from volumes.techniques.options import values_of


@define(eq=False)
class Setup:
    """A scene, and how it is shown. With `walking`, the window starts with the camera on foot."""

    scene: Scene
    technique: Technique
    overlays: set[str] = field(factory=set)
    walking: bool = field(default=False, kw_only=True)


@frozen(kw_only=True)
class Control:
    """The one setting that shows a fault and its cure: one of `choices`, or else a number within `span`.

    `apply` changes a setup to suit a value. A lesson opens at `fault`.
    A control that only sets the technique also has `technique`, which makes the one for a value.
    One that changes the scene names in `also_sets` any options that it changes too.
    With `stages`, the choices build something up, and the first is no fault.
    """

    label: str
    apply: Callable[[Setup, Any], None]
    fault: Any
    cure: Any
    choices: tuple[str, ...] = ()
    span: tuple[float, float] = (0, 1)  # of whole numbers, if its ends are ints
    technique: Callable[[Any], Technique] | None = None
    stages: bool = False
    also_sets: tuple[str, ...] = ()

    @property
    def has_fault(self) -> bool:
        return self.fault != self.cure and not self.stages

    @property
    def is_whole(self) -> bool:
        """Whether it is a slider of whole numbers."""
        return not self.choices and all(isinstance(end, int) for end in self.span)

    def options_set(self, current: Technique) -> set[str]:
        """The options of this kind of technique to which the control gives more than one value."""
        made = map(self.technique, self.choices or self.span) if self.technique else ()
        alike = [values_of(each) for each in made if type(each) is type(current)]
        varied = {name for each in alike for name in each if each[name] != alike[0][name]}
        return varied | (values_of(current).keys() & self.also_sets)

    def value_of(self, current: Technique) -> Any:
        """The value that gives this technique, or None. Only the options that the control sets matter."""
        assert self.technique
        made = {value: self.technique(value) for value in self.choices or self.span}
        settings, own = {value: values_of(each) for value, each in made.items()}, values_of(current)
        first = next(iter(settings.values()))
        varied = {name for each in settings.values() for name in each if each[name] != first.get(name)}
        if not self.choices:  # a slider's value is that of one option
            named = (name for name in varied if all(each[name] == end for end, each in settings.items()))
            return own.get(next(named, "")) if type(current) is type(made[self.span[0]]) else None
        for value, each in settings.items():
            if type(current) is type(made[value]) and all(own.get(name) == each.get(name) for name in varied):
                return value
        return None


@frozen(kw_only=True)
class Lesson:
    """`code` names the functions and classes that matter for it, as `pkgutil.resolve_name` takes them.
    A function of a shader is "package/file.glsl:name".

    `reading` names entries of the reading list by their first author's surname and year, as "Crow 1977".
    `hint` says what to try in the viewer. It is apart from `text`, which a static page shows too.
    With `timings`, the viewer opens its Cost tab.
    """

    name: str
    title: str
    text: str
    hint: str = ""
    build: Callable[[], Setup]
    control: Control | None = None
    code: tuple[str, ...] = ()
    reading: tuple[str, ...] = ()
    timings: bool = False


@frozen
class Chapter:
    """Lessons on one subject. Only those that are `in_course` are numbered and paged through."""

    title: str
    lessons: tuple[Lesson, ...]
    in_course: bool = True


def unwrapped(text: str) -> str:
    """Makes one line of each paragraph, as a lesson's text needs. Blank lines part the paragraphs."""
    return "\n".join(" ".join(paragraph.split()) for paragraph in text.split("\n\n"))


def among(
    label: str,
    techniques: Mapping[str, Callable[[], Technique]],
    cure: str | None = None,
    *,
    fault: str | None = None,
) -> Control:
    """A choice of techniques. Unless told otherwise, the first shows the fault and the last is the cure."""
    names = tuple(techniques)
    return _setting(
        label, lambda name: techniques[name](), fault=fault or names[0], cure=cure or names[-1], choices=names
    )


def sliding(
    label: str, technique: Callable[[Any], Technique], *, fault: float, cure: float, span: tuple[float, float]
) -> Control:
    """A technique for each number in `span`."""
    return _setting(label, technique, fault=fault, cure=cure, span=span)


def _setting(label: str, technique: Callable[[Any], Technique], **values: Any) -> Control:
    def apply(setup: Setup, value: Any) -> None:
        setup.technique = technique(value)

    return Control(label=label, apply=apply, technique=technique, **values)
