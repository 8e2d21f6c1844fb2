#include "outskirts/detectors/tame_rows.hpp"

#include "outskirts/base/context.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::detectors {

TameRows::TameRows(RowsView clipped, IndexSpan wild, bool standardised)
    : clipped_(clipped), is_wild_(clipped.rows) {
  require_rows(clipped, 1);
  require_rows_exist(wild, clipped.rows);
  for (Index row : wild) is_wild_[row] = true;
  if (!standardised) return;

  constexpr double kFarthest = 7;  // in median distances; no Gaussian row gets there
  const Values centre = rough_medians(clipped);
  const auto distance = [&](Index row) {
    return squared_distance(clipped[row], centre.data(), clipped.columns);
  };
  Values sample;
  for (Index row : spread_indices(clipped.rows, 1001)) sample.push_back(distance(row));
  const double limit = square(kFarthest) * quantile(sample, 0.5);
  Pacer pacer;
  for (Index row = 0; limit > 0 && row < clipped.rows; ++row) {
    if (distance(row) > limit) is_wild_[row] = true;
    pacer.passed(clipped.columns);
  }
}

Matrix TameRows::among(const Indices& picks) const {
  Indices tame = picks;
  std::erase_if(tame, [&](Index row) { return is_wild_[row]; });
  return gather(clipped_, 2 * tame.size() > picks.size() ? tame : picks);
}

}  // namespace outskirts::detectors
