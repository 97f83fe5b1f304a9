"""The pages of the manual, their code, and the demos."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
DEMOS = sorted(ROOT.glob("demos/*.py"))


def code(page, language):
    """The page with everything but its blocks of code made blank. So each line keeps its number."""
    parts = re.split(rf"^```{language}(\n.*?)^```", page.read_text(encoding="utf-8"), flags=re.S | re.M)
    return "".join(part if k % 2 else "\n" * part.count("\n") for k, part in enumerate(parts)).rstrip()
