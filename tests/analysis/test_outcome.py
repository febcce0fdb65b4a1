from dataclasses import replace

import numpy as np

from regapp import Polynomial
from regapp.analysis.outcome import Fitter
from regapp.analysis.request import request_for
from regapp.data.column import Column
from regapp.project.project import Source
from regapp.project.series import ColumnChoice
from regapp.project.tables import project_of

PROJECT = project_of([Column("x", np.array([1.0, 2, 4])), Column("y", np.array([2.0, 3, 7]))], ColumnChoice(), Source())


def test_a_stand_in_is_news_for_a_degree_set_by_hand_but_not_for_autos_old_choice():
    fitter, request = Fitter(simplifies=True, guesses=True), request_for(PROJECT)
    outdated = fitter.outcome(replace(request, choices=(5,)))
    assert (outdated.fit.model.degree, outdated.problem) == (2, "")
    by_hand = fitter.outcome(replace(request, model=Polynomial(5)))
    assert by_hand.fit.model.degree == 2 and by_hand.problem.endswith("Showing degree 2 instead.")


def test_the_command_gets_the_reason_and_no_stand_in():
    outcome = Fitter().outcome(replace(request_for(PROJECT), model=Polynomial(5)))
    assert outcome.fit is None and "6 distinct" in outcome.problem
