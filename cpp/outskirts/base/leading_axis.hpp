// The leading principal axis without the covariance, by restarted Lanczos iteration (Golub and
// Van Loan, chapter 10). O(columns) memory, and O(rows * columns) time per pass.
#pragma once

#include "outskirts/base/spectrum.hpp"

namespace outskirts {

// One variance and one axis, of the rows about `mean`.
Spectrum leading_axis(RowsView rows, ValueSpan mean, Context& context);

}  // namespace outskirts
