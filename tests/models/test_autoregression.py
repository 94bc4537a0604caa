from math import log

import numpy as np
import pytest
from scipy.linalg import toeplitz
from scipy.stats import multivariate_normal
from sklearn.linear_model import LinearRegression
from sklearn.neural_network import MLPRegressor
from statsmodels.tsa.ar_model import AutoReg
from statsmodels.tsa.arima.model import ARIMA
from statsmodels.tsa.arima_process import arma_acovf

import seqmine as sm

SWING = sm.AR(coefficients=[1.2, -0.6], intercept=4, variance=0.25)


@pytest.fixture(scope="module")
def series():
    return sm.generate(SWING, length=400)[0]


def test_fit_and_forecast_equal_statsmodels(series):
    ours, theirs = sm.fit(series, sm.AR(3)), AutoReg(series, 3).fit()
    assert [*ours.intercept, *ours.coefficients[0], *ours.variance] == pytest.approx([*theirs.params, theirs.sigma2])
    table, wanted = sm.predict(series, ours, steps=6, level=0.8).table, theirs.get_prediction(400, 405)
    assert table["forecast"].to_numpy() == pytest.approx(wanted.predicted_mean)
    assert table.select("lower", "upper").to_numpy() == pytest.approx(wanted.conf_int(0.2))


def test_given_coefficients_price_as_their_stationary_process(series):
    density = multivariate_normal(np.full(8, 10), toeplitz(arma_acovf([1, -1.2, 0.6], [1], 8, 0.25)))
    assert SWING.bits(series[:8]) * -log(2) == pytest.approx(density.logpdf(series[:8]))


@pytest.mark.kernels
def test_generating_and_fitting_recovers_the_order_and_each_channel():
    true = sm.AR(coefficients=[[1.2, -0.6], [0.1, 0.5]], intercept=[4, -1], variance=[0.25, 9])
    found = sm.fit(sm.generate(true, 30, length=600))
    assert (found.order, found.season) == (2, ())
    assert found.coefficients == pytest.approx(true.coefficients, abs=0.03)
    assert found.variance == pytest.approx(true.variance, rel=0.05)


@pytest.mark.parametrize(("scale", "offset"), [(1e-8, 0), (1, 1e9), (1e50, 0)])
def test_units_and_offsets_change_nothing(series, scale, offset):
    moved = sm.fit(series * scale + offset, "ar")
    assert moved.coefficients == pytest.approx(sm.fit(series, "ar").coefficients, abs=1e-5)


def test_gaps_are_unobserved(series):
    holed = np.where(np.arange(400) % 9 == 4, np.nan, series)
    result = sm.score(holed, "ar")
    assert result.model.coefficients[0] == pytest.approx([1.2, -0.6], abs=0.15)
    assert (result.positions["bits"].to_numpy() == 0).tolist() == np.isnan(holed).tolist()
    late, whole = (sm.predict(np.append(series, [np.nan] * n), SWING, steps=5 - n, backtest=0).table for n in (2, 0))
    assert late["upper"].to_list() == pytest.approx(whole["upper"][2:].to_list())


def test_a_cycle_is_found_without_times():
    random = np.random.default_rng(0)
    assert sm.fit(np.tile(random.normal(0, 3, 41), 30) + random.normal(0, 0.3, 1230)).season == (41,)


def test_a_straight_line_is_continued():
    assert sm.predict(np.arange(50.0), steps=3).table["forecast"].to_list() == pytest.approx([50, 51, 52])


def test_frames_join_into_the_planted_segments():
    parts = [sm.generate(sm.AR(coefficients=c), length=n)[0] for c, n in (([0.9], 600), ([-0.8], 400), ([0.3], 500))]
    result = sm.decode(np.concatenate(parts), sm.AR(1, frame=50))
    assert result.table["start"].to_list() == [0, 600, 1000]
    assert [part.coefficients[0, 0] for part in result.model.parts] == pytest.approx([0.9, -0.8, 0.3], abs=0.1)


def test_an_explosion_and_too_little_data_are_refused():
    with pytest.raises(sm.InputError, match="grows without bound"):
        sm.generate(sm.AR(coefficients=[3]), length=1000)
    with pytest.raises(sm.InputError, match="needs 7 values"):
        sm.fit([1, 2, 4, 3, 5, 6], sm.AR(5))


def test_arima_equals_statsmodels(series):
    walk = series.cumsum() - 10 * np.arange(400)
    theirs = ARIMA(walk, order=(2, 1, 0)).fit()
    result, wanted = sm.predict(walk, sm.ARIMA((2, 1, 0)), steps=4, backtest=0), theirs.get_forecast(4)
    assert result.table.select("lower", "upper").to_numpy() == pytest.approx(wanted.conf_int(), abs=0.01)
    assert result.models["0"].surprise(sm.read(walk))[1:].sum() * -log(2) == pytest.approx(theirs.llf, abs=0.01)
    assert sm.fit(walk, "arima").order == (2, 1, 0)


def test_a_linear_regressor_is_an_autoregression_and_is_not_changed(series):
    estimator = LinearRegression()
    ours, plain = (sm.predict(series, model, steps=5).table for model in (sm.Regressor(estimator, 2), sm.AR(2)))
    assert ours["forecast"].to_list() == pytest.approx(plain["forecast"].to_list())
    assert ours["upper"].to_list() == pytest.approx(plain["upper"].to_list(), abs=0.5)
    assert not hasattr(estimator, "coef_")


def test_a_network_learns_what_no_line_can():
    chaos = [0.3]
    for _ in range(500):
        chaos.append(3.9 * chaos[-1] * (1 - chaos[-1]))
    network = sm.Regressor(MLPRegressor(hidden_layer_sizes=16, activation="tanh", solver="lbfgs"), 1)
    errors = [sm.predict(chaos, model, steps=1).backtest["mae"][0] for model in (network, sm.AR(1))]
    assert errors[0] < errors[1] / 10
