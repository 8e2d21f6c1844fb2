"""No argument crashes or hangs a binding. BINDING_EXAMPLES sets how many each is given."""

import contextlib
import os

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings

from bindings.recording import BINDINGS, function_of, recorded
from bindings.spoiling import built, spoiled_calls
from host.long_calls import longest_wait
from outskirts import _core

EXAMPLES = int(os.environ.get("BINDING_EXAMPLES", 100))
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def use(model):
    """What a spoiled call returns must be safe in its turn."""
    for name, member in vars(type(model)).items():
        if isinstance(member, property):
            getattr(model, name)
    if isinstance(model, _core.Scorer) and model.columns < 1000:
        rows = np.outer([0, 1, -3, 1e150], np.ones(model.columns))
        assert model.score(rows, (1, None)).shape == (4,)
        type(model).from_state(model.state())


def attempt(function, arguments):
    with contextlib.suppress(ValueError, TypeError):
        result = function(*map(built, arguments))
        for part in result if isinstance(result, tuple) else [result]:
            if type(part).__module__.startswith("outskirts._core"):
                use(part)


def test_functions_methods_constructors_and_properties_are_all_found():
    own = {"ensemble.fit", "ensemble.Ensemble.contributions", "ensemble.Ensemble.from_state"}
    assert own | {"pairwise.Kernel.__init__", "Scorer.columns"} <= BINDINGS.keys()


@pytest.mark.parametrize("binding", BINDINGS)
def test_a_binding_answers_or_refuses_or_can_be_interrupted(binding):
    calls, function = recorded()[0][binding], function_of(binding)
    assert calls, "Call this binding in recording.py."
    function(*map(built, calls[0]))
    has_input = len(calls[0]) > 1 or not type(calls[0] and calls[0][0]).__module__.startswith("out")

    @settings(max_examples=EXAMPLES if has_input else 5, suppress_health_check=list(HealthCheck))
    @given(spoiled_calls(calls))
    def check(arguments):
        wait, _ = longest_wait(lambda: attempt(function, arguments), 0.1)
        assert wait < 2

    check()
