"""The Examples menu, as resources/examples/examples.toml describes it."""

import tomllib
from dataclasses import dataclass, field, replace
from typing import Any

from regapp.assets import resource
from regapp.data.column import Column
from regapp.files.reading import read_table
from regapp.fitting.catalogue import MODELS
from regapp.learn.simulation import Simulation
from regapp.project.project import Project, Source
from regapp.project.series import ColumnChoice
from regapp.project.tables import project_of


@dataclass(frozen=True)
class Example:
    title: str
    hint: str
    model: str = "polynomial"
    settings: dict[str, Any] = field(default_factory=dict)
    simulation: dict[str, Any] = field(default_factory=dict)
    file: str = ""
    inputs: int = 1
    log_x: bool = False

    def project(self) -> Project:
        project = self._read() if self.file else simulated_project(Simulation(**self.simulation), self.title)
        view = replace(project.view, log_x=self.log_x)
        return replace(project, model=MODELS[self.model](**self.settings), view=view)

    def _read(self) -> Project:
        columns = read_table(resource("examples", self.file)).columns
        by = self.inputs + 1 if len(columns) > self.inputs + 1 else None
        return project_of(columns, ColumnChoice(tuple(range(self.inputs)), (self.inputs,), by), Source(self.title))


def simulated_project(simulation: Simulation, name: str = "Simulated data") -> Project:
    x, y = simulation.sample()
    return project_of((Column("x", x), Column("y", y)), ColumnChoice(), Source(name, simulation=simulation))


def examples() -> list[Example]:
    listed = tomllib.loads(resource("examples", "examples.toml").read_text("utf-8"))
    return [Example(**each) for each in listed["example"]]
