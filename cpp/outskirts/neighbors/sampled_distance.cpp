#include "outskirts/neighbors/sampled_distance.hpp"

#include <algorithm>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"

namespace outskirts::neighbors {
namespace {

constexpr std::size_t kBlockRows = 128;

}  // namespace

Fitted<SampledDistance> SampledDistance::fit(RowsView rows, IndexSpan usable,
                                             const validation::Groups& groups,
                                             const SampledDistanceOptions& options,
                                             std::uint64_t seed, Context& context) {
  require(!usable.empty(), "A neighbour distance needs at least 1 row.");
  require(groups.size() == rows.rows, "Give one group per row.");
  Random random(seed);
  Indices picks;
  do {
    Indices drawn = random.sample(usable.size(), options.most_rows - picks.size());
    random.shuffle(drawn);
    for (Index i : drawn) picks.push_back(usable[i]);
  } while (picks.size() < std::min(options.least_rows, options.most_rows));
  SampledDistance model;
  model.samples_ = RowSamples(rows, picks, options.samples);
  model.nearest_ = options.nearest;
  model.restore();
  Values scores = model.distances(rows, {gather(groups, picks), groups}, context);
  return {std::move(model), std::move(scores)};
}

void SampledDistance::restore() const {
  require(nearest_ >= 1 && nearest_ <= samples_.count(), "More samples count than there are.");
}

Values SampledDistance::distances(GridView rows, const Exclusion& exclusion,
                                  Context& context) const {
  Values scores(rows.rows);
  const std::size_t count = samples_.count();
  parallel_for(rows.rows, kBlockRows, context, [&](std::size_t begin, std::size_t end) {
    const std::vector<float> squares =
        samples_.nearest(rows.slice(begin, end), exclusion.slice(begin, end));
    for (std::size_t i = 0; i < end - begin; ++i) {
      scores[begin + i] = simd::kernels().mean_root(&squares[i * count], count, nearest_);
    }
  });
  return scores;
}

}  // namespace outskirts::neighbors
