import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from regapp import Dataset, FitError, Gaussians, LocalRegression, Polynomial
from regapp.data.column import Column
from regapp.data.dataset_cache import DatasetCache
from regapp.data.sheet import DELETED, EXCLUDED, Roles, Sheet
from tests.reference import noisy_wave


def sheet_of(*columns):
    return Sheet.of([Column(name, np.array(values, float)) for name, values in zip("xyw", columns, strict=False)])


def random_edit(sheet, random):
    rows = np.unique(random.integers(0, sheet.size, random.choice([1, 1, 40, 4000])))
    point = {0: random.uniform(-1, 11), 1: random.normal(), 2: 2.0}
    return random.choice(
        [
            sheet.adding("add", 1, point),
            sheet.setting("move", rows[:1], point),
            sheet.setting("blank", rows[:1], {1: np.nan}),
            sheet.marking("exclude", rows, EXCLUDED),
            sheet.marking("delete", np.array([np.nanargmax(sheet.values(0))]), DELETED),
            sheet.marking("include", sheet.rows_with(EXCLUDED), None),
        ]
    )


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("kind", "n"), [("even", 4000), ("tied", 25_000), ("stray", 25_000), ("clustered", 9000)])
def test_edited_fits_equal_fresh_fits_and_undo_is_exact(kind, n, weighted):
    random = np.random.default_rng(1)
    x, y = noisy_wave(kind, n)
    y[::100] = np.nan
    sheet, roles = sheet_of(x, y, random.uniform(1, 2, n)), Roles(weights=2 if weighted else None)
    datasets, inverses, grid = DatasetCache(), [], np.linspace(0, 10, 30)
    for step in range(16):
        if step < 12:
            sheet, inverse = sheet.applying(random_edit(sheet, random))
            inverses.append(inverse)
        else:
            sheet = sheet.applying(inverses.pop())[0]
        columns = np.delete([sheet.values(column) for column in roles.used], sheet.status.rows, axis=1)
        fresh, data = Dataset(*columns[:, np.isfinite(columns).all(axis=0)]), datasets.dataset(sheet, roles)
        for model in (Polynomial(6, noise="plain"), LocalRegression(0.2, noise="plain"), Gaussians(1, noise="plain")):
            fit, expected = model.fit(data), model.fit(fresh)
            assert_allclose(fit.band(grid), expected.band(grid), rtol=1e-7, atol=1e-8)
            assert fit.statistics.loo_rmse == pytest.approx(expected.statistics.loo_rmse, rel=1e-6)
    for model in (Polynomial(), LocalRegression()):
        assert model.validate(data).best == pytest.approx(model.validate(fresh).best, rel=0.3)
    for inverse in reversed(inverses):
        sheet = sheet.applying(inverse)[0]
    assert not sheet.changes
    assert sheet.size == n


def test_removing_a_huge_outlier_leaves_no_trace():
    x, y = noisy_wave("tied", 30_000)
    sheet, datasets = sheet_of(np.append(x, x[0]), np.append(y, 1e30)), DatasetCache()
    for model in (Polynomial(3), LocalRegression(0.3)):
        model.fit(datasets.dataset(sheet, Roles()))
        cleaned = sheet.applying(sheet.marking("", np.array([30_000]), DELETED))[0]
        fit = model.fit(datasets.dataset(cleaned, Roles()))
        assert_allclose(fit.predict(x[:9]), model.fit(Dataset(x, y)).predict(x[:9]), atol=1e-10)


def test_weights_skip_zeros_and_refuse_negatives():
    sheet = sheet_of([1, 2, 3, 4], [1, 2, 3, 4], [2, 0, np.nan, -1])
    with pytest.raises(FitError, match="“w” is -1 in data row 4"):
        DatasetCache().dataset(sheet, Roles(weights=2))
    sheet = sheet.applying(sheet.marking("", np.array([3]), EXCLUDED))[0]
    assert_array_equal(DatasetCache().dataset(sheet, Roles(weights=2)).x, [1])
    with pytest.raises(FitError, match="cannot be a standard deviation"):
        DatasetCache().dataset(sheet, Roles(weights=2, weights_are_sd=True))
