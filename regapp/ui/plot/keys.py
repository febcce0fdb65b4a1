"""The entries of the main picture's legend, and of its equation."""

from collections.abc import Sequence
from dataclasses import replace

from regapp.project.project import Project
from regapp.project.series import Series
from regapp.scene.cloud import Density
from regapp.scene.groups import PointStyle
from regapp.scene.markup import parse
from regapp.scene.names import presentable, series_title
from regapp.ui.plot.legend import Key
from regapp.ui.plot.looks import NO_LINE, curve_colour, drawn_colour, kept_colour, line_pattern, symbol_for
from regapp.ui.plot.picture import CONFIDENCE_OPACITY, FEW_SERIES, PREDICTION_OPACITY, Picture
from regapp.ui.plot.primitives import Symbol
from regapp.ui.plot.surface import shaded_symbol
from regapp.ui.theme import Colours, faded

STYLE_LABELS = {
    PointStyle.EDITED: "Added or moved by hand",
    PointStyle.EXCLUDED: "Excluded",
    PointStyle.OUTSIDE: "Not fitted",
    PointStyle.TEST: "Held out",
    PointStyle.PLAYED_DOWN: "Played down by the robust fit",
}
LONGEST_LABEL = 100
# So that the line behind a marker shows.
MARKER_SHRINK = 0.9


def legend_keys(picture: Picture, colours: Colours) -> list[Key]:
    project, is_alone = picture.project, picture.is_alone
    styles = {style for style, _, points in picture.layers if isinstance(points, Density) or len(points.x)}
    keys = _series_keys(picture, colours) if PointStyle.POINT in styles or not is_alone else []
    keys += [
        Key(label, _smaller(symbol_for(style, 0, colours, project.active, is_alone)))
        for style, label in STYLE_LABELS.items()
        if style in styles
    ]
    keys += _model_keys(picture, colours)
    if project.source.simulation:
        keys.append(Key("True curve", colours.muted, line="dashed"))
    for curve in picture.kept_curves:
        assert curve.kept
        label = curve.label if is_alone else f"{series_title(project, curve.series)}: {curve.label}"
        keys.append(Key(label, kept_colour(curve.kept.id, colours)))
    keys += [Key(drawn.label, drawn_colour(index, colours)) for index, drawn in picture.drawn_curves]
    return [_worded(project, key) for key in keys]


def equation_keys(project: Project, equations: Sequence[tuple[Series, list[str]]], colours: Colours) -> list[Key]:
    """What all the series share comes once. The rest is marked as its series is."""
    if len(project.series) == 1 or not equations:
        return [Key(line) for _, lines in equations for line in lines]
    shared = [line for line in equations[0][1] if len(equations) > 1 and all(line in lines for _, lines in equations)]
    own = [(series, ", ".join(line for line in lines if line not in shared)) for series, lines in equations]
    marked = [_series_key(project, series, text, colours, has_curve=True) for series, text in own if text]
    is_one_equation = equations[0][1][0] in shared
    return [*map(Key, shared), *marked] if is_one_equation else [*marked, *map(Key, shared)]


def _worded(project: Project, key: Key) -> Key:
    """With the user's own label, if there is one."""
    wording = presentable(project, " ".join(str(key.label).split()))
    wording = wording if len(wording) <= LONGEST_LABEL else wording[: LONGEST_LABEL - 1] + "…"
    typed = key.series.style.label if key.series else dict(project.style.renamed).get(wording, "")
    return key._replace(label=parse(typed) or wording, wording=wording)


def _series_keys(picture: Picture, colours: Colours) -> list[Key]:
    project, active = picture.project, picture.project.active
    if picture.surface:
        return [Key("Data, coloured like the surface", shaded_symbol())]
    if picture.is_alone:
        has_bars = active.roles.weights_are_sd and active.roles.weights is not None
        return [_series_key(project, active, "Data ± SD" if has_bars else "Data", colours, has_curve=False)]
    listed = project.visible if len(project.roles.inputs) == 1 else [active]
    if len(listed) > FEW_SERIES:
        # Their colours repeat, so a list could not tell them apart.
        return [Key(f"{len(listed):,} series", colours.muted, marker=Symbol("o", 7, colours.muted))]
    fitted = {each.series.id for each in picture.own_curves}
    return [_series_key(project, each, series_title(project, each), colours, each.id in fitted) for each in listed]


def _series_key(project: Project, series: Series, label: str, colours: Colours, has_curve: bool) -> Key:
    marker = _smaller(symbol_for(PointStyle.POINT, 0, colours, series))
    if not has_curve or series.style.line == NO_LINE:
        return Key(label, marker, series=series)
    return Key(label, curve_colour(project, series, colours), line=line_pattern(series), marker=marker, series=series)


def _model_keys(picture: Picture, colours: Colours) -> list[Key]:
    """The curve and its bands. Those of several series are shown in grey."""
    project, view, active = picture.project, picture.project.view, picture.project.active
    colour = curve_colour(project, active, colours) if picture.is_alone else colours.muted
    models = {each.label for each in picture.own_curves if each.series.style.line != NO_LINE}
    keys = []
    if picture.surface:
        keys.append(Key(f"Contours of {project.y_column.title}: {picture.label}", colours.ink))
    elif picture.is_alone and picture.label and active.style.line != NO_LINE:
        keys.append(Key(picture.label, colour, line=line_pattern(active)))
    elif len(models) == 1:
        keys.append(Key(models.pop(), colour))
    for name, is_shown, opacity in (
        ("confidence", view.confidence, CONFIDENCE_OPACITY),
        ("prediction", view.prediction, PREDICTION_OPACITY),
    ):
        if is_shown and picture.banded_curves:
            keys.append(
                Key(f"{100 * view.level:g} % {name} band", faded(colour, opacity * picture.band_strength), shaded=True)
            )
    return keys


def _smaller(symbol: Symbol) -> Symbol:
    return replace(symbol, size=MARKER_SHRINK * symbol.size)
