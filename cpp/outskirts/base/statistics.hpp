// Summaries of one list of numbers.
#pragma once

#include <cmath>

#include "outskirts/base/matrix.hpp"

namespace outskirts {

double sum(ValueSpan values);
// These three give 0 for an empty list.
double mean(ValueSpan values);
double deviation(ValueSpan values);
// Interpolated between order statistics, as NumPy's default.
double quantile(Values values, double share);
// How far each value that differs from `centre` lies from it. Leaving out the others gives a
// spread even to a column that is mostly one value.
Values gaps_from(double centre, Values values);

// Of a normal distribution.
inline constexpr double kDeviationsPerMedianGap = 1.4826;
inline double normal_tail(double deviations) { return std::erfc(deviations / std::sqrt(2.0)) / 2; }
inline double logit(double share) { return std::log(share / (1 - share)); }
inline double logistic(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }
Values without_nan(Values values);
// Moves evenly spaced shares towards 0 and 1, where outliers are, by the arcsine law.
double towards_tails(double share);

// A value that sorts and compares as any other does.
inline double nan_last(double value) { return std::isnan(value) ? INFINITY : value; }
// Positions by ascending value; equal values keep their order, and NaN comes last.
Indices ascending_order(ValueSpan values);
// Each value's mid-rank divided by the count: in (0, 1], and equal for equal values.
Values rank_shares(ValueSpan values);
// The share of the weight below each value, with half of that at it.
Values rank_shares(ValueSpan values, ValueSpan weights);

Values column_values(RowsView rows, std::size_t column, IndexSpan picks);
// A centre that wild cells cannot move, from an evenly spread sample of the rows.
inline constexpr std::size_t kRoughMedianRows = 101;
Values rough_medians(RowsView rows);

}  // namespace outskirts
