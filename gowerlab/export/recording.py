"""What the pages showed and called, kept so that a report or a script can repeat it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Block(NamedTuple):
    kind: str  # the name of a function in `dashboard.show`
    content: Any


class Call(NamedTuple):
    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    result: Any


@dataclass
class Recording:
    """
    Attributes:
        code: By id, a value together with the Python that gives it.
        view: Which of a page's views is being run, out of `views`.
    """

    blocks: list[Block] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    code: dict[int, tuple[Any, str]] = field(default_factory=dict)
    view: int = 0
    views: int = 1
