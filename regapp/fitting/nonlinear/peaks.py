"""A sum of peaks on a baseline."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np

from regapp.arrays import Floats
from regapp.data import notation
from regapp.data.dataset import Dataset
from regapp.errors import FitError
from regapp.expression.algebra import terms_of
from regapp.expression.form import Symbolic
from regapp.fitting.fit import Fit, Inputs
from regapp.fitting.model import GENERAL_SETTINGS
from regapp.fitting.nonlinear.curve import Curve
from regapp.fitting.nonlinear.doubts import chance_notes
from regapp.fitting.nonlinear.equation import Equation
from regapp.fitting.nonlinear.fit import EquationFit
from regapp.fitting.nonlinear.library import PEAK_SHAPES
from regapp.fitting.nonlinear.marquardt import minimise
from regapp.fitting.nonlinear.model import NonlinearModel
from regapp.fitting.nonlinear.origin import origin_of
from regapp.fitting.nonlinear.peak_curve import BASELINES, baseline_terms, one_peak, peak_bounds, peak_curve
from regapp.fitting.nonlinear.peak_search import MOST_PEAKS, PeakSearch, padded
from regapp.fitting.nonlinear.problem import Problem
from regapp.fitting.nonlinear.samples import SUMMARISED_POINTS, sample_of
from regapp.fitting.nonlinear.solving import Solution, refine
from regapp.fitting.parameter import Parameter
from regapp.fitting.robustness import Robustness
from regapp.fitting.settings import AUTO, Kind, LengthFormat, Setting
from regapp.fitting.validation import Validation

SHAPE = Setting(
    "shape",
    "Shape",
    Kind.CHOICE,
    "The shape of every peak.",
    "peak-shape",
    choices=tuple((shape, entry.title.removesuffix(" peaks")) for shape, entry in PEAK_SHAPES.items()),
)
COUNT = Setting("count", "Peaks", Kind.WHOLE, "The number of peaks.", "peaks", low=1, high=MOST_PEAKS, has_auto=True)
BASELINE = Setting(
    "baseline",
    "Baseline",
    Kind.CHOICE,
    "What the peaks stand on. Auto takes the simplest of constant, linear and quadratic that fits.",
    "baseline",
    choices=tuple((name, name.capitalize()) for name in (AUTO, *BASELINES)),
)

# Choosing the count and then fitting it share one search.
_searches: WeakKeyDictionary[Dataset, dict[tuple[str, str], PeakSearch]] = WeakKeyDictionary()


class Peak(NamedTuple):
    position: Parameter
    height: Parameter
    fwhm: Parameter
    area: Parameter


def peaks_in(values: Mapping[str, Parameter], count: int) -> list[Peak]:
    """From a fit's parameters and derived values."""
    return [Peak(*(values[f"{name}{number}"] for name in Peak._fields)) for number in range(1, count + 1)]


class PeaksFit(EquationFit):
    @property
    def places(self) -> list[tuple[float, float]]:
        """The position and FWHM of each peak, which take no time to get."""
        values = dict(zip(self.curve.parameters, self.theta.tolist(), strict=True))
        return [(values[f"position{k}"], values[f"fwhm{k}"]) for k in range(1, self.model.tuning + 1)]

    def components(self, inputs: Inputs) -> dict[str, Floats]:
        """Each peak on top of the baseline, and the baseline."""
        terms = self.curve.evaluated([term for term, _ in terms_of(self.curve.root)], inputs, self.theta)
        count = self.model.tuning
        baseline = terms[count:].sum(axis=0)
        return {f"Peak {k + 1}": terms[k] + baseline for k in range(count)} | {"Baseline": baseline}

    def _chance_notes(self) -> list[str]:
        problem = self.problem
        if problem.sample is not problem or not problem.is_free.all():
            return super()._chance_notes()
        is_peak = np.array([_peak_of(name) > 0 for name in self.curve.parameters])
        is_height = np.array([name.startswith("height") for name in self.curve.parameters])
        bare = problem.project(np.where(is_height, 0, self.theta)[None], is_peak[None]).rss[0]
        explained = 1 - self.solution.rss / bare if bare > problem.least_rss else 0
        return chance_notes(explained, problem.n, int((is_peak & problem.is_free).sum()), "the baseline alone")

    def _symbolic(self) -> Symbolic:
        """The peaks stand as one name, since their sum is too long to read."""
        assert isinstance(self.model, Peaks)
        terms = baseline_terms(self.model.baseline, origin_of(self.plain_data), 3)
        return Symbolic(" + ".join(["x2", *terms]), (self.model.describe(), *BASELINES[self.model.baseline]))


@dataclass(frozen=True)
class Peaks(NonlinearModel):
    """The parameters are height1, position1, fwhm1, …, numbered from the left, and then the baseline's."""

    shape: str = "gaussian"
    count: int | Literal["auto"] = "auto"
    baseline: str = "auto"

    kind: ClassVar[str] = "peaks"
    title: ClassVar[str] = "Peaks"
    has_components: ClassVar[bool] = True
    settings: ClassVar[tuple[Setting, ...]] = (SHAPE, COUNT, BASELINE, *GENERAL_SETTINGS)

    def describe(self, length: LengthFormat = notation.number) -> str:
        title = PEAK_SHAPES[self.shape].title
        return title if self.is_auto else notation.count(int(self.count), title.removesuffix("s"))

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"model": PEAK_SHAPES[self.shape].name}

    def guess(self, data: Dataset) -> Self:
        return self.with_tuning(1)

    def simpler(self) -> Self | None:
        return self.with_tuning(int(self.count) - 1) if int(self.count) > 1 else None

    def seeded(self, places: list[tuple[float, float]]) -> Self:
        """This model with a peak started at each (position, FWHM), such as a fit's `places` with one moved."""
        start = {
            f"{name}{k}": at
            for k, place in enumerate(places, 1)
            for name, at in zip(("position", "fwhm"), place, strict=True)
        }

        def kept(constraints: Any) -> Any:
            return {name: each for name, each in dict(constraints).items() if _peak_of(name) <= len(places)}

        return replace(self, count=len(places), start=start, fix=kept(self.fix), bounds=kept(self.bounds))

    def curve(self, data: Dataset) -> Curve:
        if self.is_auto or self.baseline == AUTO:
            return self._resolved(data).curve(data)
        return peak_curve(self.shape, int(self.count), self.baseline, origin_of(data))

    def _check(self, data: Dataset) -> None:
        super()._check(data)
        if len(data.names) > 1:
            raise FitError("Peaks take one input.")
        if not data.x_span or data.n < 4:
            raise FitError("Peaks need at least 4 points, at different x.")

    def _usual_bounds(self, data: Dataset) -> Mapping[str, tuple[float, float]]:
        bounds = peak_bounds(self.shape, sample_of(data.points, SUMMARISED_POINTS).inputs[0]).tolist()
        names = one_peak(self.shape).parameters
        return {f"{name}{k + 1}": ends for k in range(MOST_PEAKS) for name, ends in zip(names, bounds, strict=True)}

    def _problem_near(self, data: Dataset, start: Floats) -> Problem:
        """If the peaks start out all pointing one way, they stay so."""
        problem, given = self.problem(data), {**dict(self.fix), **dict(self.bounds)}
        is_height = np.array([name.startswith("height") and name not in given for name in problem.curve.parameters])
        if (start[is_height] >= 0).all():
            return replace(problem, low=np.where(is_height, 0, problem.low))
        if (start[is_height] <= 0).all():
            return replace(problem, high=np.where(is_height, 0, problem.high))
        return problem

    def _resolved_as(self, previous: Self) -> Self | None:
        chosen: dict[str, Any] = {
            name: getattr(previous, name) for name in ("count", "baseline") if getattr(self, name) == AUTO
        }
        return replace(self, **chosen) if previous.shape == self.shape else None

    def _resolved(self, data: Dataset) -> Self:
        count = int(self._validate(data).best if self.is_auto else self.count)
        baseline = self.baseline
        if baseline == AUTO:
            seeds = self._seeds(count)
            search = self._search(data)
            baseline = (search.best(count) if np.isnan(seeds[:, 1:3]).any() else search.refined(seeds)).baseline
            named = {*dict(self.start), *dict(self.fix), *dict(self.bounds)}
            needed = next(
                name for name, terms in BASELINES.items() if named & set(BASELINES["quadratic"]) <= set(terms)
            )
            baseline = max(baseline, needed, key=list(BASELINES).index)
        return replace(self, count=count, baseline=baseline)

    def _search(self, data: Dataset) -> PeakSearch:
        self._check(data)
        known, key = _searches.setdefault(data, {}), (self.shape, self.baseline)
        if key not in known:
            known[key] = PeakSearch(data.points, *key)
        return known[key]

    def _validate(self, data: Dataset) -> Validation:
        search = self._search(data)
        best, tried = search.supported()
        # A peak that is named in a start, a fixed value or a bound is wanted.
        named = max(map(_peak_of, (*dict(self.start), *dict(self.fix), *dict(self.bounds))), default=0)
        weight, n = search.points.each_weight.sum(), len(search.x)
        rmse = np.sqrt([rung.rss / weight for rung in tried.values()])
        # Generalised cross-validation stands in for leaving out each point.
        slack = np.array([1 - (rung.peaks.size + len(BASELINES[rung.baseline])) / n for rung in tried.values()])
        notes = (f"Auto stopped at its limit of {MOST_PEAKS} peaks; there may be more.",) if best == MOST_PEAKS else ()
        left_out = rmse / np.where(slack > 0, slack, np.nan)
        return Validation(np.array(list(tried), float), rmse, left_out, max(best, min(named, MOST_PEAKS)), notes)

    def _seeds(self, count: int) -> Floats:
        """(peaks, parameters): the values that are given, and otherwise NaN."""
        given = {**dict(self.start), **dict(self.fix)}
        return np.array(
            [[given.get(f"{name}{k + 1}", np.nan) for name in one_peak(self.shape).parameters] for k in range(count)]
        )

    def _searched(self, data: Dataset) -> tuple[Self, Problem, Solution]:
        model, count, search = self._resolved(data), int(self.count), self._search(data)
        problem, peaks = model.problem(data), self._seeds(count)
        if np.isnan(peaks[:, 1:3]).any():
            found, ranges = search.best(count).peaks, self._ranges(count)
            options = [_matched(found, peaks, ranges, takes_weakest) for takes_weakest in (False, True)]
        else:
            options = [search.refined(peaks).peaks]
        starts = np.unique(padded(np.array(options), problem), axis=0)
        problem, start = model._problem_near(data, starts[0]), starts[0]
        if self.start or self.fix or self.bounds:
            # Short first steps keep each peak near where it was put.
            minima = minimise(problem.sample, starts, 30, damping=0.3)
            start = minima.theta[np.argmin(minima.rss)]
        solution = refine(problem, start, tolerance=1e-18)
        if not (self.start or self.fix or self.bounds):
            fitted = solution.theta[: peaks.size].reshape(count, -1)
            fitted[:] = fitted[np.argsort(fitted[:, 1], kind="stable")]
        return model, problem, solution

    def _ranges(self, count: int) -> Floats:
        return np.array([dict(self.bounds).get(f"position{k + 1}", (-np.inf, np.inf)) for k in range(count)])

    def _fit_of(
        self, data: Dataset, robustness: Robustness[Fit] | None, problem: Problem, solution: Solution
    ) -> EquationFit:
        return PeaksFit(self, data, robustness, problem, solution)


def model_named(text: str) -> NonlinearModel:
    """The model for a name from the library, a name such as gaussian-peaks, or a typed equation."""
    shapes = {entry.name: shape for shape, entry in PEAK_SHAPES.items()}
    return Peaks(shapes[name]) if (name := text.strip().lower()) in shapes else Equation(text)


def _peak_of(parameter: str) -> int:
    """The number of the peak that a parameter belongs to, or 0."""
    match = re.fullmatch(r"[a-z]+([0-9]{1,4})", parameter)
    return int(match[1]) if match else 0


def _matched(found: Floats, seeds: Floats, ranges: Floats, takes_weakest: bool) -> Floats:
    """The seeds, completed from the peaks found. Those with no place go from the left.

    One with a place takes over the nearest peak or else the weakest, as suits a peak that the search did not find.
    """
    left = list(found[np.argsort(found[:, 1], kind="stable")])
    ranges = np.where(np.isnan(seeds[:, 1:2]), ranges, seeds[:, 1:2])
    matched = seeds.copy()
    for index in np.argsort(np.isinf(ranges).all(axis=1), kind="stable"):
        nearest = int(np.argmin([abs(peak[1] - np.clip(peak[1], *ranges[index])) for peak in left]))
        if takes_weakest and np.isfinite(ranges[index]).any():
            nearest = int(np.argmin([abs(peak[0] * peak[2]) for peak in left]))
        matched[index] = np.where(np.isnan(seeds[index]), left.pop(nearest), seeds[index])
    return matched
