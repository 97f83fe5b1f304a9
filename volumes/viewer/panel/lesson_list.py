"""The top line of the panel: previous, the list of chapters and lessons, next, and help."""

from slimgui import imgui

from volumes.gallery.lesson import Chapter
from volumes.view.labels import theme, widgets
from volumes.viewer.session import Session


def draw(session: Session) -> None:
    side = imgui.get_frame_height()
    if imgui.arrow_button("previous", imgui.Dir.LEFT):
        session.turn_page(-1)
    imgui.same_line(spacing=3)
    imgui.set_next_item_width(-2 * (side + 3))
    imgui.push_style_var(imgui.StyleVar.FRAME_PADDING, (5, (side - theme.SMALL_SIZE) / 2))
    with theme.font(theme.SMALL_SIZE):
        is_open = imgui.begin_combo("##lessons", place_in_words(session), imgui.ComboFlags.HEIGHT_LARGEST)
        if is_open:
            _chapters(session)
            imgui.end_combo()
    imgui.pop_style_var()
    imgui.same_line(spacing=3)
    if imgui.arrow_button("next", imgui.Dir.RIGHT):
        session.turn_page(1)
    imgui.same_line(spacing=3)
    if widgets.lit_button("?", session.help_shown, side):
        session.help_shown = not session.help_shown


def place_in_words(session: Session) -> str:
    if session.place is None:
        return "Lessons"
    lesson, number = session.lessons[session.place], f"{session.place + 1}/{len(session.lessons)}"
    if lesson is not session.view.lesson:
        return f"After lesson {number}"
    return f"{number}  {next(each.title for each in session.chapters if lesson in each.lessons)}"


def _chapters(session: Session) -> None:
    """Lists the lessons, in as many columns as the window's height needs."""
    imgui.push_style_var(imgui.StyleVar.ITEM_SPACING, (20, 3))
    room = imgui.get_io().display_size[1] - 60
    for column in _in_columns(session.chapters, int(room / imgui.get_text_line_height_with_spacing())):
        imgui.begin_group()
        width = 26 + max(imgui.calc_text_size(each.title)[0] for one in column for each in one.lessons)
        for chapter in column:
            with theme.font(theme.SMALL_SIZE, bold=True):
                imgui.text_colored(theme.ACCENT, chapter.title)
            for index, lesson in enumerate(chapter.lessons):
                number = f"{session.lessons.index(lesson) + 1:02}   " if chapter.in_course else ""
                label = f"{number}{lesson.title}##{chapter.title} {index}"
                if imgui.selectable(label, lesson is session.view.lesson, size=(width, 0))[0]:
                    session.open(lesson)
        imgui.end_group()
        imgui.same_line()
    imgui.pop_style_var()


def _in_columns(chapters: tuple[Chapter, ...], lines: int) -> list[list[Chapter]]:
    """Shares the chapters among columns of this many `lines`. No chapter is split."""
    columns: list[list[Chapter]] = []
    for chapter in chapters:
        if not columns or sum(1 + len(each.lessons) for each in (*columns[-1], chapter)) > lines:
            columns.append([])
        columns[-1].append(chapter)
    return columns
