"""Choosing the kind of report by its file's name."""

import json
from collections.abc import Sequence
from pathlib import Path

from attrs import asdict

from volumes.comparing.page import page_text
from volumes.comparing.result import Result
from volumes.comparing.sheet import draw_sheet
from volumes.errors import InputError
from volumes.formats.export.output import replacing, save_picture
from volumes.formats.files import PathLike, printable

SUFFIXES = ".png", ".jpg", ".jpeg", ".webp", ".html", ".htm", ".json"


def report_suffix(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(
            f"cannot write {printable(path)}: a report's name must end in one of {', '.join(SUFFIXES)}"
        )
    return suffix


def save_report(results: Sequence[Result], title: str, time: float, path: PathLike) -> None:
    suffix = report_suffix(path)
    if suffix == ".json":
        techniques = [asdict(result, filter=lambda field, _: field.repr is True) for result in results]
        size = results[0].picture.shape[1::-1]
        report = {"title": title, "size": size, "time": time, "techniques": techniques}
        text = json.dumps(report, indent=2) + "\n"
    elif suffix in (".html", ".htm"):
        text = page_text(results, title)
    else:
        save_picture(draw_sheet(results, title), path)
        return
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
