import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from outskirts import plot
from outskirts.uncertain import DensityOutliers, UncertainArray


@pytest.mark.parametrize("distribution", ["gaussian", "uniform"])
def test_a_shape_spans_its_rows_errors(distribution, ax):
    frame = pd.DataFrame([[0, 0, 0], [5, 6, 7]], columns=list("abc"))
    plot.error_ellipses(UncertainArray(frame, [1, 2, 3], distribution), [1, -1], ["c", 0], ax)
    (marked,) = ax.collections[1].get_paths()
    np.testing.assert_allclose(marked.get_extents().get_points(), [[4, 4], [10, 6]], atol=0.02)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("c", "a")


def test_the_profile_is_the_models_density_and_marks_its_outliers(ax, rng):
    rows = UncertainArray(np.r_[rng.normal(size=(400, 2)), [[0, 9]]], 0.1)
    model = DensityOutliers().fit(rows[:400])
    x, heights = plot.density_profile(model, rows, [1], ax).lines[0].get_data()
    expected = model.relative_density(np.c_[x, x], [1])
    np.testing.assert_allclose(heights, np.maximum(expected, 1e-3))
    plane = plot.density_profile(model, rows, [1, 0], Figure().subplots())
    assert [9, 0] in plane.collections[-1].get_offsets().tolist()
    with pytest.raises(ValueError, match="no column 'z'"):
        plot.density_profile(model, rows, ["z"], ax)
