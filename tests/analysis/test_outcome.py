from dataclasses import replace

import numpy as np

from regapp import Polynomial
from regapp.analysis.outcome import fit_project
from regapp.data.column import Column
from regapp.data.dataset_cache import DatasetCache
from regapp.data.sheet import Roles, Sheet
from regapp.project.project import Project


def test_a_stand_in_for_autos_choice_does_not_pass_for_a_degree_set_by_hand():
    sheet = Sheet.of((Column("x", np.array([1.0, 2, 4])), Column("y", np.array([2.0, 3, 7]))))
    project = Project(sheet, Roles((0,), 1), Polynomial())
    for degree, is_reused in ((1, True), (5, False)):
        model = Polynomial(degree)
        outcome = fit_project(DatasetCache(), project, model)
        assert outcome.answers(project, model) and not outcome.note
        assert outcome.answers(replace(project, model=model), model) == is_reused
