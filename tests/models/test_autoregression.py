from math import log

import numpy as np
import pytest
from scipy.linalg import toeplitz
from scipy.stats import multivariate_normal
from scipy.stats import t as student
from sklearn.linear_model import LinearRegression
from sklearn.neural_network import MLPRegressor
from statsmodels.regression.linear_model import OLS
from statsmodels.tsa.ar_model import AutoReg
from statsmodels.tsa.arima.model import ARIMA
from statsmodels.tsa.arima_process import arma2ma, arma_acovf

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
    given = sm.AR(coefficients=ours.coefficients, intercept=ours.intercept, variance=ours.variance)
    table = sm.predict(series, given, steps=6, level=0.8).table
    assert table.select("lower", "upper").to_numpy() == pytest.approx(wanted.conf_int(0.2))


@pytest.mark.kernels
def test_intervals_add_the_error_of_the_fitted_parameters(series, tmp_path):
    def ahead(parameters):
        values = list(series[28:30])
        for _ in range(4):
            values.append(parameters @ [1, values[-1], values[-2]])
        return np.array(values[2:])

    theirs = OLS(series[2:30], np.column_stack([np.ones(28), series[1:29], series[:28]])).fit()
    slopes = (
        np.array([ahead(theirs.params + nudge) - ahead(theirs.params - nudge) for nudge in 1e-6 * np.eye(3)]) / 2e-6
    )
    noise = theirs.scale * np.cumsum(arma2ma([1, *-theirs.params[1:]], [1], 4) ** 2)
    margins = student.ppf(0.975, 25) * np.sqrt(noise + np.diag(slopes.T @ theirs.cov_params() @ slopes))
    sm.fit(series[:30], sm.AR(2)).save(tmp_path / "ar.model")
    table = sm.predict(series[:30], tmp_path / "ar.model", steps=4).table
    assert table["upper"].to_list() == pytest.approx(ahead(theirs.params) + margins)
    first = theirs.get_prediction([1, series[29], series[28]]).conf_int(obs=True)[0]
    assert table.select("lower", "upper").row(0) == pytest.approx(first)


def test_intervals_hold_on_short_series():
    values = np.array(list(sm.generate(SWING, 300, length=23)))
    table, later = sm.predict(list(values[:, :20]), sm.AR(2), steps=3, backtest=0).table, values[:, 20:].ravel()
    assert ((table["lower"].to_numpy() <= later) & (later <= table["upper"].to_numpy())).mean() > 0.92


@pytest.mark.kernels
@pytest.mark.parametrize("form", [sm.AR(3), sm.AR(0), sm.Mapped(sm.AR(2), "exp")])
def test_forecasts_from_many_origins_equal_those_from_each(series, form):
    holed = np.where(np.isin(np.arange(400), [0, 1, 97, 98, 99, 198]), np.nan, series)
    model, origins = sm.fit(holed, form), np.array([2, 3, 99, 100, 200, 400])
    each = [model.forecast(sm.read(holed).cut(*np.array([[0], [0], [end]])), 4, 0.9, None) for end in origins]
    assert np.array(model.forecasts(sm.read(holed), origins, 4, 0.9, None)) == pytest.approx(np.hstack(each))


def test_the_chosen_order_has_the_shortest_message(series):
    lengths = [AutoReg(series, order, hold_back=32).fit().bic for order in range(13)]
    assert sm.fit(series, sm.AR(season=1)).order == np.argmin(lengths)


def test_a_few_spikes_do_not_explode_but_true_growth_goes_on():
    assert sm.predict([0.0] * 40 + [1, 0, 0, 3, 0, 0, 0, 0, 2, 0]).table["forecast"].abs().max() < 10
    assert sm.predict(5 - 1.2 ** np.arange(40), steps=1).table["forecast"][0] == pytest.approx(5 - 1.2**40, rel=1e-3)


def test_phases_with_too_few_values_are_refused(series):
    with pytest.raises(sm.InputError, match="1 element for each phase"):
        sm.fit(series, sm.Periodic(sm.AR(2), 200))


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
