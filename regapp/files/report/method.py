"""A paragraph that says how a fit was made, in words that a paper could quote."""

from collections.abc import Iterator, Sequence
from typing import Any

from regapp.analysis.summary import equation_for
from regapp.data import notation
from regapp.files.report.blocks import joined, percent
from regapp.files.report.rows import hand_sentences, rule_sentences, tally_of
from regapp.files.report.subject import Fitted, Subject
from regapp.fitting.nonlinear.model import EQUATIONS
from regapp.fitting.robustness import CUTOFF
from regapp.fitting.settings import AUTO, Kind, ModelSettings
from regapp.learn.descent import descent_of

# By the kind of model. Each name in braces is one of its settings.
CURVES = {
    "polynomial": "a polynomial of degree {degree}",
    "local": "local regression of degree {degree} with Gaussian weights of bandwidth τ = {tau}",
    "loess": "LOESS (local regression of degree {degree} with tricube weights) with a span of {span}",
    "spline": "a cubic regression spline of {size} evenly spread B-splines",
    "gaussian": "a sum of {size} evenly spread Gaussian basis functions",
    "sigmoid": "a sum of {size} evenly spread sigmoid basis functions",
    "fourier": "a Fourier series to harmonic {size} (period: {period})",
    "terms": "a linear combination of the terms {terms}",
    "equation": "{written}",
    "peaks": "{described} (baseline: {baseline})",
}
DESCENT_FEATURES = {"none": "the plain features", "standard": "standardised features", "auto": "decorrelated features"}


def method_paragraph(subject: Subject) -> str:
    parts = (_fit, _choices, _constraints, _weights, _rows, _uncertainty, _readings)
    return " ".join(
        [*(sentence for part in parts for sentence in part(subject)), f"The analysis used regapp {subject.version}."]
    )


def library_title(model: ModelSettings) -> str:
    """Empty unless the model is an equation from the library."""
    entry = getattr(model, "entry", None)
    return entry.title if entry and entry.name else ""


def _fit(subject: Subject) -> Iterator[str]:
    project, fitted = subject.project, subject.fitted
    model, count = project.model, sum(each.fit.n for each in fitted)
    points = notation.count(count, "point")
    if len(fitted) > 1:
        points += f" in {len(fitted):,} series"
        if project.choice.by is not None:
            points += f", by {project.sheet.columns[project.choice.by].name}"
    way = ""
    if not fitted[0].fit.is_smoother:
        way = " by nonlinear least squares" if model.family is EQUATIONS else " by least squares"
    yield f"The dependence of {subject.y_name} on {subject.x_name} ({points}) was fitted{way} with {_curve(fitted)}."
    if model.family is EQUATIONS:
        start = "given starting values" if getattr(model, "start", ()) else "a search over starting values"
        yield f"The Levenberg–Marquardt method was run from {start}."
    if descent := descent_of(model):
        end = "to convergence" if descent.steps is None else f"for {notation.count(descent.steps, 'step')}"
        rate = f"the learning rate {notation.number(descent.rate, 6)}" if descent.rate else "an automatic learning rate"
        features = DESCENT_FEATURES[getattr(model, "scaling", "auto")]
        yield f"The coefficients were found by {descent.method} gradient descent on {features} with {rate}, run {end}."
    if joint := subject.joint:
        yield (
            f"The series were fitted together, with {joined(joint.names)} shared, "
            "and this was compared with separate fits by the extra-sum-of-squares F test."
        )
    elif len(fitted) > 1:
        yield "Each series was fitted separately."


def _curve(fitted: Sequence[Fitted]) -> str:
    first = fitted[0]
    model = first.fit.model
    words = {each.name: _setting(fitted, each.name, each.kind) for each in model.settings}
    words["described"] = " or ".join(sorted({each.fit.model.describe() for each in fitted}))
    if model.family is EQUATIONS:
        equation, name = equation_for(first.project, first.fit), library_title(model)
        words["written"] = f"the {name} model, " if name else "the equation "
        words["written"] += "".join(equation.terms)
        if equation.notes:
            words["written"] += f", where {joined(equation.notes)}"
    text = CURVES.get(model.kind, "{described}").format_map(words)
    return text if getattr(model, "intercept", True) else f"{text}, with no constant term"


def _setting(fitted: Sequence[Fitted], name: str, kind: Kind) -> str:
    """Its value, or the range of those that the series have."""
    values = {getattr(each.fit.model, name) for each in fitted}

    def text(value: Any) -> str:
        if value is None:
            return "a little more than the range of the data"
        if kind is Kind.LENGTH:
            length = fitted[0].project.format_length(value)
            return f"{length} standard deviations of each input" if len(fitted[0].fit.data.names) > 1 else length
        return notation.number(value) if kind is Kind.NUMBER else str(value)

    if len(values) > 1 and kind in (Kind.WHOLE, Kind.NUMBER, Kind.LENGTH):
        return f"{text(min(values))} to {text(max(values))}"
    return " or ".join(sorted(map(text, values)))


def _choices(subject: Subject) -> Iterator[str]:
    model, fitted = subject.project.model, subject.fitted
    if any(getattr(each.fit.model, "ridge", 0) for each in fitted):
        features = "the unscaled features" if getattr(model, "scaling", "") == "none" else "standardised features"
        yield f"A ridge penalty of λ = {_setting(fitted, 'ridge', Kind.NUMBER)} was put on {features}."
    names = {"tau": "bandwidth", "size": "number of basis functions", "count": "number of peaks", "ridge": "penalty"}
    chosen = [
        names.get(each.name, each.name)
        for each in model.settings
        if getattr(model, each.name) == AUTO and not each.is_folded
    ]
    if not chosen:
        return
    if subject.is_tuned_on_test:
        rule = "by the error on the held-out rows, which is therefore no independent test"
    elif model.family is EQUATIONS:
        rule = "from the data, by a modified Bayesian information criterion"
    else:
        scores = {each.fit.validation.score_name.lower() for each in fitted if each.fit.validation} - {""}
        rule = ", ".join(["by a rule based on leave-one-out cross-validation", *sorted(scores)])
    yield f"The {joined(chosen)} {'were' if len(chosen) > 1 else 'was'} chosen {rule}."


def _constraints(subject: Subject) -> Iterator[str]:
    model = subject.project.model
    limits = [f"{name} fixed at {notation.number(value, 12)}" for name, value in getattr(model, "fix", ())]
    for name, ends in getattr(model, "bounds", ()):
        low, high = (notation.beside_error(end, 0) for end in ends)
        limits.append(f"{name} kept between {low} and {high}")
    if limits:
        yield f"The fit was made with {joined(limits)}."


def _weights(subject: Subject) -> Iterator[str]:
    choice, columns = subject.project.choice, subject.project.sheet.columns
    if choice.weight_rule:
        yield f"Points were weighted by {choice.weight_rule}."
    elif choice.weights is not None and choice.weights_are_sd:
        yield f"Points were weighted by 1/σ², with σ (“{columns[choice.weights].name}”) taken as known."
    elif choice.weights is not None:
        yield f"Points had the relative weights “{columns[choice.weights].name}”."
    if choice.sd_x is not None:
        yield f"Errors in x (“{columns[choice.sd_x].name}”) were allowed for by orthogonal distance regression."
    if subject.project.model.robust:
        count = sum(each.fit.robustness.played_down for each in subject.fitted if each.fit.robustness)
        yield (
            f"Outliers were down-weighted by iterative reweighting with Tukey's bisquare (c = {CUTOFF}), "
            f"which left {notation.count(count, 'point')} with under half weight."
        )


def _rows(subject: Subject) -> Iterator[str]:
    yield from rule_sentences(subject)
    yield from hand_sentences(subject)
    if incomplete := sum(tally_of(each.result).incomplete for each in subject.fitted):
        yield f"The fit skipped {notation.count(incomplete, 'row')} that lacked a usable x, y or weight."


def _uncertainty(subject: Subject) -> Iterator[str]:
    fitted, level = subject.fitted, percent(subject.project.view.level)
    noises = [each.fit.noise for each in fitted if each.fit.noise]
    if not noises:
        yield fitted[0].fit.why_no_noise
        return
    if not fitted[0].summary.parameters:
        yield f"Bands are pointwise {level} intervals."
    elif subject.project.model.family is EQUATIONS and not subject.joint:
        yield (
            f"Estimates are given ± one standard error, with {level} confidence intervals "
            "from the profile of the sum of squares where that is asymmetric."
        )
    else:
        yield f"Estimates are given ± one standard error, with {level} confidence intervals."
    found = []
    if any(each.correlation for each in noises):
        found.append("serial correlation")
    if any(each.unevenness for each in noises):
        found.append("uneven variance")
    if found:
        where = "the residuals" if all(not each.is_plain for each in noises) else "the residuals of some series"
        yield f"They allow for the {joined(found)} found in {where}."
    else:
        variance = "with variance as the weights say" if fitted[0].fit.plain_data.weighted else "of constant variance"
        yield f"They assume independent errors {variance}."


def _readings(subject: Subject) -> Iterator[str]:
    if subject.asked.given_y:
        yield "Values read back from the curve have intervals from where its prediction band crosses the reading."
