#include "outskirts/neighbors/sampled_distance.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"

namespace outskirts::neighbors {
namespace {

constexpr std::size_t kSamples = simd::kPanelRows;
constexpr std::size_t kMostSampleRows = 24;

double mean_root(const double* squares) {
  double total = 0;
  for (std::size_t sample = 0; sample < kSamples; ++sample) total += std::sqrt(squares[sample]);
  return total / kSamples;
}

}  // namespace

Fitted<SampledDistance> SampledDistance::fit(RowsView rows, IndexSpan usable, std::uint64_t seed,
                                             Context& context) {
  require_rows_exist(usable, rows.rows);
  require(!usable.empty(), "A neighbour distance needs at least 1 row.");
  const std::size_t size =
      std::min(std::clamp<std::size_t>(usable.size() / 4, 2, kMostSampleRows), usable.size());
  Random random(seed);
  Indices picks(size * kSamples);
  std::vector<Indices> own_places(rows.rows);
  for (std::size_t sample = 0; sample < kSamples; ++sample) {
    std::size_t place = sample;
    for (Index drawn : random.sample(usable.size(), size)) {
      picks[place] = usable[drawn];
      if (size > 1) own_places[usable[drawn]].push_back(place);
      place += kSamples;
    }
  }
  SampledDistance model;
  model.references_ = gather(rows, picks);
  model.restore();
  Values scores = model.distances(rows, own_places, context);
  return {std::move(model), std::move(scores)};
}

void SampledDistance::restore() {
  require(references_.rows > 0 && references_.rows % kSamples == 0 && columns() > 0,
          "The neighbour samples' sizes disagree.");
  panels_ = pairwise::DistancePanels(references_);
}

Values SampledDistance::score_rows(RowsView rows, Context& context) const {
  return distances(rows, {}, context);
}

Values SampledDistance::distances(RowsView rows, std::span<const Indices> own_places,
                                  Context& context) const {
  Values scores(rows.rows);
  parallel_for(rows.rows, panels_.query_block(), context, [&](std::size_t begin, std::size_t end) {
    Matrix nearest(end - begin, kSamples);
    panels_.nearest_by_lane(rows.slice(begin, end), nearest[0]);
    for (std::size_t row = begin; row < end; ++row) {
      double* squares = nearest[row - begin];
      for (Index own : own_places.empty() ? IndexSpan() : IndexSpan(own_places[row])) {
        double& lowest = squares[own % kSamples] = INFINITY;
        for (std::size_t other = own % kSamples; other < references_.rows; other += kSamples) {
          if (other == own) continue;
          lowest = std::min(lowest, squared_distance(rows[row], references_[other], columns()));
        }
      }
      scores[row] = mean_root(squares);
    }
  });
  return scores;
}

}  // namespace outskirts::neighbors
