"""The nodes, fields and files that were skipped, for the warnings."""

from collections.abc import Sequence
from pathlib import Path

from volumes.formats.files import find_asset, warn

_MOST_NAMED = 12


class Omissions:
    """Gathers what is left out, to warn once for all that is unsupported and once for all missing files."""

    def __init__(self) -> None:
        self._skipped: dict[str, None] = {}
        self._unread: dict[str, None] = {}

    def skip(self, what: str) -> None:
        self._skipped[f"{what:.60}"] = None

    def unread(self, what: str) -> None:
        self._unread[what] = None

    def find(self, urls: Sequence[str], beside: Path) -> Path | None:
        """The first of `urls` that is a local file."""
        for url in urls:
            if found := find_asset(beside.parent, url) or find_asset(beside.parent, url.partition("#")[0]):
                return found
        if urls:
            self.unread(f"{urls[0]:.120} ({'URLs are never fetched' if '://' in urls[0] else 'not found'})")
        return None

    def summaries(self) -> list[str]:
        found = {"skipped what is not supported": self._skipped, "could not read": self._unread}
        return [f"{what}: {_listed(list(names))}" for what, names in found.items() if names]

    def warn(self, path: Path) -> None:
        for summary in self.summaries():
            warn(f"{path}: {summary}")


def _listed(names: list[str]) -> str:
    rest = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + rest
