"""The built-in models, by name."""

from seqmine.models.arima import ARIMA
from seqmine.models.autoregression import AR
from seqmine.models.hmm import HMM
from seqmine.models.mapped import Mapped
from seqmine.models.markov import Markov
from seqmine.models.mixture import Mixture
from seqmine.models.model import Model
from seqmine.models.periodic import Periodic
from seqmine.models.piecewise import Piecewise
from seqmine.models.profile import ProfileHMM
from seqmine.models.regressor import Regressor

__all__ = ["AR", "ARIMA", "HMM", "Mapped", "Markov", "Mixture", "Periodic", "ProfileHMM", "Regressor"]

# The first one that takes a kind of data, and can do what is asked, is the default.
MODELS: dict[str, type[Model]] = {m.__name__.lower(): m for m in (Markov, AR, HMM, ProfileHMM, ARIMA, Regressor)}

WRAPPERS: dict[str, type] = {"period": Periodic, "components": Mixture, "function": Mapped}
"""The combinators, innermost first, by the field that asks for each on the command line."""

SAVED: dict[str, type[Model]] = {
    m.__name__: m for m in (*MODELS.values(), *WRAPPERS.values(), Piecewise) if m is not Regressor
}
