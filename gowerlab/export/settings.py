"""The settings file: everything needed to repeat a piece of work, but for the data."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from gowerlab.datasets.options import ReadOptions, read_options
from gowerlab.datasets.tags import ROLES, Tag
from gowerlab.distances.gower import Gower, KernelWindow, NeighbourWindow
from gowerlab.errors import GowerLabError, check_choice
from gowerlab.variables.types import variable_from

FORMAT = "gowerlab-settings"
VERSION = 1
MOST_BYTES = 5 * 2**20


@dataclass(frozen=True)
class Settings:
    """
    Attributes:
        name, digest: Of the data that they were saved with.
        sample: The bundled sample, if the data is one.
        tags: Each column's role and type.
        custom: The user's own distances.
        choices: Each control's value under "page.control". The active distance is one of them.
        donors: The name of the hot deck's second file, if it has one.
    """

    name: str
    digest: str
    sample: str | None
    reading: ReadOptions
    tags: dict[str, Tag]
    custom: list[Gower]
    choices: dict[str, Any]
    donors: str | None = None


def dump_settings(settings: Settings, compact: bool = False) -> str:
    content = {
        "format": FORMAT,
        "version": VERSION,
        "data": {
            "name": settings.name,
            "digest": settings.digest,
            "sample": settings.sample,
            "donors": settings.donors,
        },
        "reading": settings.reading.given(),
        "tags": {
            name: {"role": role, "type": tag.kind, **asdict(tag)}
            for name, (role, tag) in settings.tags.items()
        },
        "custom_distances": [asdict(distance) for distance in settings.custom],
        "choices": settings.choices,
    }
    # Dates among an ordinal variable's levels are saved as text.
    layout: dict[str, Any] = {"separators": (",", ":")} if compact else {"indent": 2}
    return json.dumps(content, ensure_ascii=False, default=str, **layout)


def parse_settings(text: str | bytes) -> Settings:
    """Read a settings file as data. Anything wrong with it is a GowerLabError."""
    if len(text) > MOST_BYTES:
        raise GowerLabError("This is too large to be a GowerLab settings file.")
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise GowerLabError(f"This is not a settings file, or it is damaged: {error}.") from error
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise GowerLabError("This JSON file is not a GowerLab settings file.")
    if content.get("version") != VERSION:
        raise GowerLabError(
            f"This settings file has version {content.get('version')!r}, and this GowerLab reads"
            f" version {VERSION}. Update GowerLab."
        )
    try:
        data = content["data"]
        return Settings(
            str(data["name"]),
            str(data["digest"]),
            None if data["sample"] is None else str(data["sample"]),
            read_options(content["reading"]),
            {name: _tag(**fields) for name, fields in content["tags"].items()},
            [_distance(**fields) for fields in content["custom_distances"]],
            {**content["choices"]},
            None if data["donors"] is None else str(data["donors"]),
        )
    except KeyError as error:
        raise GowerLabError(f"The settings file is damaged: it lacks {error}.") from error
    except (TypeError, AttributeError, ValueError, OverflowError) as error:
        raise GowerLabError(f"The settings file is damaged: {error}") from error


def _tag(role: str, **fields: Any) -> Tag:
    check_choice("A role", role, ROLES)
    variable = variable_from(fields)
    hash(variable)  # a list where a label belongs
    return role, variable


def _distance(window: dict[str, Any] | None, **fields: Any) -> Gower:
    kind = KernelWindow if "c" in (window or ()) else NeighbourWindow
    return Gower(window=None if window is None else kind(**window), **fields)
