import pytest

from benchmarks.actors import cast_of
from benchmarks.staging import FALSE_ALARMS, PEOPLE, film, script
from benchmarks.video import backdrop, outcome_of


@pytest.mark.parametrize("rate", [5, 2])
def test_twenty_real_people_make_twenty_visits(data_set, builtin, model, rate):
    cast = cast_of(data_set("validation"), PEOPLE + FALSE_ALARMS, builtin.finder(model.recipe))
    outcome = outcome_of(film(script(0), cast, backdrop(), rate), builtin, model)
    assert abs(outcome.visits - PEOPLE) <= 1 and not outcome.mixed
