import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from estimators import DETECTORS, FITTABLE, each, labelled_rows, output_of

LAYOUTS = {
    "fortran": np.asfortranarray,
    "float32": lambda X: X.astype(np.float32),
    "int16": lambda X: X.astype(np.int16),
    "object": lambda X: X.astype(object),
    "big-endian": lambda X: X.astype(">f8"),
    "strided": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "reversed": lambda X: X[::-1].copy()[::-1],
    "unaligned": lambda X: np.frombuffer(b"." + X.tobytes(), offset=1).reshape(X.shape),
    "lists": lambda X: X.tolist(),
    "frame": lambda X: pd.DataFrame(X, columns=list("abcd")),
}


@each(FITTABLE)
def test_dtype_and_memory_order_change_nothing(kind):
    X, y = labelled_rows(120)
    X = np.round(X * 100)
    expected = output_of(kind().fit(X, y), X)
    for name, layout in LAYOUTS.items():
        found = output_of(kind().fit(layout(X), y), layout(X))
        np.testing.assert_array_equal(found, expected, err_msg=name)


@each(FITTABLE)
@pytest.mark.parametrize(
    ("cell", "word"), [(np.nan, "NaN"), (np.inf, "infinity"), (1e200, "1e150")]
)
def test_a_bad_cell_is_named(kind, cell, word):
    X, y = labelled_rows(120)
    model = kind().fit(X, y)
    X[7, 2] = cell
    if word == "NaN" and model.__sklearn_tags__().input_tags.allow_nan:
        assert np.isfinite(output_of(kind().fit(X, y), X)).all()
        return
    with pytest.raises(ValueError, match=f"{word}.*row 7, column 2"):
        kind().fit(X, y)
    if kind in DETECTORS:
        with pytest.raises(ValueError, match=f"{word}.*row 7, column 2"):
            model.outlier_score(X)


@each(FITTABLE)
def test_misshapen_input_is_explained(kind):
    X, y = labelled_rows(120)
    for bad, message in [
        (X[:0], "empty"),
        (X[:, :0], "empty"),
        (X[:, 0], r"reshape\(-1, 1\)"),
        (X[:, :, None], "2-D"),
        ([[1, 2], [3]], "differ in length"),
        ([[1, "a"], [3, 4]], "row 0, column 1"),
        (scipy.sparse.csr_array(X), r"toarray\(\)"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            kind().fit(bad, y)


@each(FITTABLE)
def test_each_bad_parameter_is_named(kind):
    X, y = labelled_rows(120)
    for name in kind().get_params():
        with pytest.raises(ValueError, match=name):
            kind(**{name: "nonsense"}).fit(X, y)


@each([kind for kind in DETECTORS if kind.uses_labels])
def test_other_label_codings_are_refused_with_the_cure(kind):
    X, y = labelled_rows(120)
    with pytest.raises(ValueError, match=r"0 and 1.*\n.*outskirts.labels\(y, outlier=1\)"):
        kind().fit(X, (y == -1).astype(int))
    with pytest.raises(ValueError, match=r"outlier=True"):
        kind().fit(X, y == -1)
    with pytest.raises(ValueError, match="120 rows"):
        kind().fit(X, y[:-1])


@each(DETECTORS)
def test_scoring_before_fitting_says_so(kind):
    with pytest.raises(ValueError, match="not fitted"):
        kind().outlier_score([[1.0]])
