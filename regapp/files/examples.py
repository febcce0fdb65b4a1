"""The Examples menu, as resources/examples/examples.toml describes it."""

import tomllib
from dataclasses import dataclass, field

import numpy as np

from regapp.assets import resource
from regapp.data.column import Column
from regapp.data.sheet import Roles, Sheet
from regapp.expression.parsing import canonical, evaluate, parsed
from regapp.files.reading import read_table
from regapp.fitting.catalogue import MODELS
from regapp.fitting.settings import AUTO
from regapp.project.project import Project, Source


@dataclass(frozen=True)
class Example:
    title: str
    hint: str
    model: str = "polynomial"
    tuning: int | str = AUTO
    file: str = ""
    inputs: dict[str, list[float]] = field(default_factory=dict)
    y: str = "y"
    curve: str = ""
    noise: float = 0.0
    outliers: int = 0
    count: int = 0
    seed: int = 0

    def project(self) -> Project:
        columns = read_table(resource("examples", self.file)).columns if self.file else self._synthetic()
        roles = Roles(tuple(range(len(columns) - 1)), len(columns) - 1)
        model = MODELS[self.model]().with_tuning(self.tuning)
        return Project(Sheet.of(columns), roles, model, source=Source(self.title))

    def _synthetic(self) -> tuple[Column, ...]:
        random = np.random.default_rng(self.seed)
        # One point in each of `count` even slots leaves no accidental gaps.
        slots = [(np.arange(self.count) + random.random(self.count)) / self.count for _ in self.inputs]
        slots[1:] = map(random.permutation, slots[1:])
        inputs = [low + (high - low) * each for (low, high), each in zip(self.inputs.values(), slots, strict=True)]
        y = evaluate(parsed(canonical(self.curve, list(self.inputs))), inputs) + random.normal(
            0, self.noise, self.count
        )
        thrown = self.count - 1 - random.choice(self.count // 2, self.outliers, replace=False)
        y[thrown] -= np.ptp(y) * random.uniform(0.5, 0.9, self.outliers)
        return (*map(Column, self.inputs, inputs), Column(self.y, y))


def examples() -> list[Example]:
    listed = tomllib.loads(resource("examples", "examples.toml").read_text("utf-8"))
    return [Example(**each) for each in listed["example"]]
