"""Finding a lesson by its name, among the built-in ones or in a lecturer's file."""

import difflib
from collections.abc import Iterable

from volumes.errors import InputError
from volumes.gallery.lesson import Lesson
from volumes.gallery.lesson_files import is_lesson_file, load_lessons
from volumes.gallery.lessons import LESSONS


def lessons_from(source: str) -> list[Lesson]:
    """Those in a file of lessons, or else the built-in one of this name."""
    return load_lessons(source) if is_lesson_file(source) else [_named(source, LESSONS.values())]


def lesson_in(path: str, name: str | None) -> Lesson:
    """With no name, the file's first."""
    if not is_lesson_file(path):
        raise InputError(f"a lesson can be chosen only from a .toml file of lessons, and not from {path:.80}")
    lessons = load_lessons(path)
    return lessons[0] if name is None else _named(name, lessons)


def _named(name: str, lessons: Iterable[Lesson]) -> Lesson:
    known = {lesson.name: lesson for lesson in lessons}
    if name not in known:
        alike = difflib.get_close_matches(name[:80].lower(), known, n=1, cutoff=0.7)
        advice = f"did you mean {alike[0]}?" if alike else f"choose from {', '.join(known)}"
        raise InputError(f"there is no lesson {name!r:.40}; {advice}")
    return known[name]
