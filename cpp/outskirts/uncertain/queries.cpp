#include "outskirts/uncertain/queries.hpp"

#include <string>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/uncertain/proximity.hpp"

namespace outskirts::uncertain {
namespace {

using Found = std::vector<std::pair<Index, double>>;

// Rounding must not lose a row whose probability is exactly the threshold.
double least_probability(double threshold) {
  require(threshold > 0 && threshold <= 1, "threshold must be above 0 and at most 1.");
  return threshold * (1 - 1e-12);
}

}  // namespace

Matches range_query(const SpatialIndex& index, ValueSpan low, ValueSpan high, double threshold,
                    Context& context) {
  const double least = least_probability(threshold);
  require(low.size() == index.columns() && high.size() == index.columns(),
          "Give one lower and one upper bound per column.");
  for (std::size_t c = 0; c < low.size(); ++c)
    require(low[c] <= high[c], "Each lower bound must be a number, and at most the upper bound.");
  const Region region{
      {low.begin(), low.end()}, {high.begin(), high.end()}, 0, reach_of(index.shape(), least)};
  Found found;
  index.search(region, [&](Index place) {
    if (place % 256 == 0) context.poll();
    const UncertainRow row = index.at(place);
    double probability = 1;
    for (std::size_t c = 0; c < low.size() && probability >= least; ++c) {
      ErrorSum error;
      error.add(row.shape, row.errors[c]);
      probability *= error.within(low[c] - row.values[c], high[c] - row.values[c]);
    }
    if (probability >= least) found.emplace_back(index.row_of_place()[place], probability);
    return true;
  });
  std::sort(found.begin(), found.end());
  Matches matches;
  for (const auto& [row, probability] : found) {
    matches.rows.push_back(row);
    matches.probabilities.push_back(probability);
  }
  return matches;
}

Matches join(const UncertainRows& left, const SpatialIndex& right, const JoinOptions& options,
             Context& context) {
  constexpr std::size_t kBlock = 64;
  const double least = least_probability(options.threshold);
  left.validate();
  require(left.columns() == right.columns(), "Both sides of a join need the same columns.");
  const Proximity proximity(options.eps, right.columns(), left.shape, right.shape());
  const double left_reach = reach_of(left.shape, least),
               right_reach = reach_of(right.shape(), least);
  const double least_depth = -reach_of(Shape::kGaussian, least) - 1e-9;
  const bool gaussian = left.shape == Shape::kGaussian && right.shape() == Shape::kGaussian;
  std::vector<Matches> parts((left.size() + kBlock - 1) / kBlock);
  std::atomic<std::size_t> total = 0;
  Progress progress(context, "joining", left.size());
  parallel_for(left.size(), kBlock, context, [&](std::size_t begin, std::size_t end) {
    Region region{{}, {}, options.eps, right_reach};
    Proximity::Scratch scratch;
    Found found;
    Matches& part = parts[begin / kBlock];
    std::size_t tried = 0;
    for (Index row = begin; row < end; ++row) {
      region.surround(left[row], left.columns(), left_reach);
      found.clear();
      right.search(region, [&](Index place) {
        const Index other = right.row_of_place()[place];
        if (options.with_itself && other <= row) return true;
        if (++tried % 256 == 0) context.poll();
        if (gaussian && proximity.depth(left[row], right.at(place)) < least_depth) return true;
        const double probability = proximity.probability(left[row], right.at(place), scratch);
        if (probability >= least) found.emplace_back(other, probability);
        return true;
      });
      if ((total += found.size()) > options.max_pairs) {
        throw InvalidInput("The join has more than " + std::to_string(options.max_pairs) +
                           " pairs. Lower eps, or raise threshold or max_pairs.");
      }
      std::sort(found.begin(), found.end());
      for (const auto& [other, probability] : found) {
        part.rows.insert(part.rows.end(), {row, other});
        part.probabilities.push_back(probability);
      }
      progress.advance();
    }
  });
  Matches matches;
  matches.rows.reserve(2 * total);
  matches.probabilities.reserve(total);
  for (Matches& part : parts) {
    matches.rows.insert(matches.rows.end(), part.rows.begin(), part.rows.end());
    matches.probabilities.insert(matches.probabilities.end(), part.probabilities.begin(),
                                 part.probabilities.end());
    part = {};
  }
  return matches;
}

}  // namespace outskirts::uncertain
