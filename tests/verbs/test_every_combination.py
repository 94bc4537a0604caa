"""Every verb, on every kind of data, with every measure and model, gives an answer with a figure or an `InputError`."""

from contextlib import suppress
from functools import cache
from itertools import product

import numpy as np
import pytest

import seqmine as sm
from seqmine.measures.catalog import MEASURES
from seqmine.models.catalog import MODELS
from seqmine.signatures import options_of
from seqmine.verbs.catalog import FAMILIES

DATA = {
    "numbers": [[1, 2, 3, 5], [2, 2, 1, 0], [0, 1, 0, 1]],
    "one number": [[1]],
    "only gaps": [[None, None, None], [None, None, None]],
    "flat": [[2, 2, 2], [2, 2, 2]],
    "ragged": [[1, 2, 3], [2, 1]],
    "channels": np.arange(24).reshape(3, 4, 2) % 5,
    "symbols": ["abca", "abcb", "ccca"],
    "ragged symbols": ["abca", "", "cc"],
    "itemsets": [[["a", "b"], ["c"]], [["a"], ["b", "c"]]],
}
VERBS = [verb for family in FAMILIES.values() for verb in family if "model" not in options_of(verb)]
CASES = [(verb, measure) for verb in VERBS for measure in (MEASURES if "measure" in options_of(verb) else [None])]


@pytest.mark.parametrize("name", DATA)
@pytest.mark.parametrize(("verb", "measure"), CASES)
def test_an_answer_or_an_input_error(verb, measure, name):
    data = sm.read(DATA[name])
    offered = {
        "data": data,
        "query": data.take([0]),
        "a": data.take([0]),
        "b": data.take([len(data) - 1]),
        "pattern": "a -> c",
        "measure": measure,
    }
    try:
        answer = verb(**{option: offered[option] for option in options_of(verb) if option in offered})
    except sm.InputError:
        # Plain data of a kind that the measure declares must never be refused.
        assert name != data.kind or not (measure and data.kind in MEASURES[measure].kinds)
        return
    assert measure is None or data.kind in MEASURES[measure].kinds
    assert repr(answer)
    if isinstance(answer, sm.Result):
        assert answer.plot().layout.title.text
        assert all(table.width for table in answer.tables.values())


FORMS = {name: make() for name, make in MODELS.items()} | {
    "default": None,
    "arima": sm.ARIMA((0, 0, 0)),
    "regressor": sm.Regressor("linear", 1),
    "frames": sm.AR(frame=2),
    "mixture": sm.Mixture(sm.HMM(2), 2),
    "periodic": sm.Periodic(sm.Markov(), 2),
    "mapped": sm.Mapped(sm.AR(), "sinh"),
}
MODEL_DATA = DATA | {"series": [np.sin(np.arange(20))], "no symbols": ["", ""], "gaps": ["a?b", "???"]}


@pytest.mark.parametrize("name", MODEL_DATA)
@pytest.mark.parametrize("form", FORMS)
def test_a_model_gives_an_answer_or_an_input_error(form, name):
    data, models = sm.read(MODEL_DATA[name]), [FORMS[form]]
    # A model that was fitted to plain data must also cope with whatever it is given afterwards.
    for plain in ("symbols", "series"):
        with suppress(sm.InputError):
            models.append(fitted(form, plain))
    assert len(models) > 1
    for verb, model in product(FAMILIES["Model"], models):
        try:
            answer = verb(*[data] * ("data" in options_of(verb)), model)
        except sm.InputError:
            continue
        assert repr(answer)
        if not isinstance(answer, sm.Sequences):
            assert answer.plot().layout.title.text
            for table in getattr(answer, "tables", {"": answer.table}).values():
                assert not any(column.is_nan().any() for column in table if column.dtype.is_float())


@cache
def fitted(form, name):
    values = MODEL_DATA[name]
    return sm.fit(values * 2 if form == "mixture" else values, FORMS[form])


@pytest.mark.parametrize("measure", MEASURES.values())
def test_measures_are_as_symmetric_and_metric_as_they_declare(measure):
    x = np.random.default_rng(0).integers(0, 4, (30, 6))
    data = sm.read(x, kind=measure.kinds[0])
    matrix = sm.distances(data, data.take(range(30)), measure=measure()).matrix
    assert np.allclose(matrix, matrix.T) == measure().symmetric
    if measure().metric:
        assert (matrix[:, None, :] <= matrix[:, :, None] + matrix[None, :, :] + 1e-12).all()
