#include "outskirts/detectors/hybrid/novelty_lift.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/statistics.hpp"
#include "outskirts/likelihood/label_noise.hpp"

namespace outskirts::detectors::hybrid {

NoveltyLift::NoveltyLift(ValueSpan blend, ValueSpan unusualness, IndexSpan flagged,
                         Context& context) {
  Values normal_weights = likelihood::audit_labels(blend, flagged, {}, context).posterior;
  for (double& weight : normal_weights) weight = 1 - weight;
  for (Index row : flagged) normal_weights[row] = 0;
  blend_ = tail_of(blend, normal_weights, 0.99);
  unusualness_ = tail_of(unusualness, normal_weights, 0.996);
  unusualness_.start += unusualness_.height / 5;
}

NoveltyLift::Tail NoveltyLift::tail_of(ValueSpan scores, ValueSpan weights, double share) {
  const double total = sum(weights);
  double below = 0, median = 0, start = 0;
  for (Index row : ascending_order(scores)) {
    if (below <= total / 2) median = scores[row];
    if (below <= total * share) start = scores[row];
    below += weights[row];
  }
  return {start, start - median};
}

Values NoveltyLift::lifts(ValueSpan blend, ValueSpan unusualness) const {
  Values lifts(blend.size());
  if (!(unusualness_.height > 1e-9)) return lifts;
  for (std::size_t row = 0; row < blend.size(); ++row) {
    const double excess =
        within_max_magnitude((unusualness[row] - unusualness_.start) / unusualness_.height);
    // It falls away steeply below the tail, and rises slowly in it.
    const double rise = excess > 0 ? 0.6 * std::asinh(excess) : 10 * excess;
    lifts[row] = std::max(blend_.start + blend_.height * rise - blend[row], 0.0);
  }
  return lifts;
}

}  // namespace outskirts::detectors::hybrid
