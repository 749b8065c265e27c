"""Turns the engine's warnings into Python's."""

import sys
import warnings
from collections.abc import Iterable
from types import FrameType


class GpublurWarning(UserWarning):
    """Something did not go as asked. `code` says what, such as `no-face` or `weak-effect`."""

    code: str = ""


def warn(warning: Warning) -> None:
    """Blames the first caller outside the package."""
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(warning, stacklevel=level)


def pass_on(given: Iterable[tuple[str, str]], subject: str = "") -> list[GpublurWarning]:
    passed = []
    for code, message in given:
        passed.append(GpublurWarning(subject + message))
        passed[-1].code = code
        warn(passed[-1])
    return passed
