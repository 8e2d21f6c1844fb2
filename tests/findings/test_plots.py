import numpy as np
import pytest

import outskirts
from outskirts import plot


def test_the_histogram_counts_every_row_and_marks_the_threshold(found, ax):
    plot.scores(found, ax)
    assert ax.patches[0].get_data().values.sum() == len(found.scores)
    assert ax.lines[0].get_xdata()[0] == found.model.threshold_


def test_the_map_marks_the_outliers(found, ax):
    normal, outliers, _ = (dots.get_offsets() for dots in plot.row_map(found, ax).collections)
    assert (len(normal), len(outliers)) == ((~found.is_outlier).sum(), found.is_outlier.sum())
    assert np.isfinite(normal).all()


def test_a_name_with_dollars_is_no_formula(ax):
    values = np.random.default_rng(0).normal(size=300)
    plot.relevance(outskirts.scan({r"$\nonsense$": values}), ax).figure.draw_without_rendering()
    assert ax.get_yticklabels()[0].get_text() == r"$\nonsense$"


def test_the_boundary_lies_at_the_threshold(ax):
    X = np.random.default_rng(0).normal(size=(200, 2))
    model = outskirts.SVDD().fit(X)
    line = plot.decision_boundary(model, X, ax=ax).collections[1].get_paths()[0]
    np.testing.assert_allclose(model.outlier_score(line.vertices), model.threshold_, atol=1e-3)
    with pytest.raises(ValueError, match="two numeric columns"):
        plot.decision_boundary(model, np.ones((5, 3)))
