#include "outskirts/ensemble/deviations.hpp"

#include <algorithm>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/ensemble/channel.hpp"

namespace outskirts::ensemble {
namespace {

double size_of(double cell) { return std::isnan(cell) ? 0 : std::abs(cell); }

}  // namespace

Fitted<Deviations> Deviations::fit(RowsView rows, ValueSpan weights, ValueSpan normal_weights,
                                   const EnsembleOptions& all_options, Context& context) {
  const DeviationOptions& options = all_options.deviations;
  RuleOptions rule = all_options.rule;
  rule.tail_steepness = options.tail_steepness;
  Fitted<Deviations> fit;
  Deviations& model = fit.model;
  for (double weight : weights) model.weights_.push_back(weight / sum(weights));
  model.strong_surprise_ = options.strong_surprise;
  const Indices normal =
      indices_where(rows.rows, [&](Index row) { return normal_weights[row] > 0; });
  for (std::size_t c = 0; c < rows.columns; ++c) {
    Values sizes = column_values(rows, c, all_indices(rows.rows));
    std::ranges::transform(sizes, sizes.begin(), size_of);
    model.surprises_.push_back(surprise_among(sizes, normal_weights, rule));
    const double reach =
        std::max(quantile(gather(sizes, normal), options.bulk_share), options.least_reach);
    model.strong_from_.push_back(options.strong_from * reach);
    model.strong_slopes_.push_back(1 / ((options.strong_at - options.strong_from) * reach));
  }
  fit.training_scores = model.score_rows(rows, context);
  return fit;
}

void Deviations::restore() const {
  require(columns() > 0 && surprises_.size() == columns() && strong_from_.size() == columns() &&
              strong_slopes_.size() == columns(),
          "The deviations' sizes disagree.");
}

Values Deviations::score_rows(RowsView rows, Context& context) const {
  std::vector<Values> lists(columns(), Values(rows.rows));
  for (std::size_t c = 0; c < columns(); ++c) {
    for (std::size_t row = 0; row < rows.rows; ++row) lists[c][row] = size_of(rows[row][c]);
    surprises_[c].apply(lists[c]);
    for (std::size_t row = 0; row < rows.rows; ++row) {
      const double strength = (size_of(rows[row][c]) - strong_from_[c]) * strong_slopes_[c];
      if (strength > 0)
        lists[c][row] += strong_surprise_ * (strength > 1 ? 1 + std::log(strength) : strength);
    }
  }
  context.poll();
  return soft_maxima(lists, weights_);
}

}  // namespace outskirts::ensemble
