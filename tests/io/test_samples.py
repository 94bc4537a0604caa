import numpy as np
import pytest

import seqmine as sm
from seqmine.io.samples import SAMPLES


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_is_always_the_same_and_says_where_it_is_from(name):
    data = sm.read(f"sample:{name}")
    np.testing.assert_array_equal(data.values, sm.sample(name).values)
    assert ("Plotly" if name in ("gapminder", "stocks") else "generated") in sm.info(data).summary
    assert f'"{name}"' in sm.sample.__doc__


def test_real_samples_keep_their_values_and_times():
    countries, stocks = sm.sample("gapminder"), sm.sample("stocks")
    assert countries["Rwanda"][countries.times.values == 1992] == 23.599
    assert (str(stocks.times.values[0]), stocks["MSFT"][0]) == ("2018-01-01", 1)


def test_an_unknown_sample():
    with pytest.raises(sm.InputError, match='Did you mean "stocks"'):
        sm.sample("stock")
