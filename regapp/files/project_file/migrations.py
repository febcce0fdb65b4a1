"""Brings the JSON of older project files up to the present schema."""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]


def migrated(manifest: Json, version: int) -> Json:
    for step in MIGRATIONS[version - 1 :]:
        manifest = step(manifest)
    return manifest


def _from_1_to_2(old: Json) -> Json:
    """One table with one fit becomes one series. Positions become ids, and pins, which kept no model, drawn curves."""
    roles, view, source = old["roles"], dict(old["view"]), old["source"]
    view["components"] = view.pop("basis", False)
    settings = dict(old["model"]["settings"])
    if settings.get("solver"):
        settings["solver"] = {"kind": "descent", "settings": settings["solver"]}
    return {
        **{key: old[key] for key in ("format", "file_rows", "rows", "changes")},
        "version": 2,
        "columns": [{**column, "id": position} for position, column in enumerate(old["columns"])],
        "choice": {**roles, "outputs": [roles["y"]]},
        "series": [{"id": 0, "name": old["columns"][roles["y"]]["name"], "roles": roles}],
        "active": 0,
        "rules": {"holdout": {}},
        "model": {"kind": old["model"]["kind"], "settings": settings},
        "shared": [],
        "kept": [],
        "drawn": old["pins"],
        "read_off": {},
        "view": view,
        "style": {},
        "source": {**source, "files": [{"path": source["path"]}] if source["path"] else []},
    }


MIGRATIONS: tuple[Callable[[Json], Json], ...] = (_from_1_to_2,)
