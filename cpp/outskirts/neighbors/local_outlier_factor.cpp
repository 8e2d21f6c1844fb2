#include "outskirts/neighbors/local_outlier_factor.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "outskirts/base/aligned.hpp"
#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"

namespace outskirts::neighbors {
namespace {

// Distinct rows closer than this have a squared distance that underflows to zero.
constexpr double kShortestDistance = 1e-154;

// A neighbouring location, and how many of its rows count.
struct Link {
  double distance;
  Index location;
  Index rows;
};
using Links = std::span<const Link>;

// Writes a link for each neighbour, and returns the longest distance. `own` is the query's
// location, if it is a training row.
double write_links(std::span<const Neighbor> found, const NeighborIndex& index,
                   const pairwise::Kernel& kernel, std::size_t own, Link* links) {
  constexpr std::size_t kAtOnce = 32;
  double longest = 0;
  for (; !found.empty(); found = found.subspan(std::min(kAtOnce, found.size()))) {
    const std::size_t count = std::min(kAtOnce, found.size());
    double distances[kAtOnce] = {};
    for (std::size_t i = 0; i < count; ++i) distances[i] = found[i].squared_distance;
    if (kernel.kind == pairwise::KernelKind::kRbf) {
      simd::kernels().gaussian_distances(distances, count, kernel.gamma);
    } else {
      for (std::size_t i = 0; i < count; ++i) distances[i] = std::sqrt(distances[i]);
    }
    for (std::size_t i = 0; i < count; ++i) {
      const Index location = found[i].location;
      *links++ = {distances[i], location, index.counts()[location] - (location == own)};
      longest = std::max(longest, distances[i]);
    }
  }
  return longest;
}

double mean_reach(Links links, const Values& k_distances) {
  double total = 0, rows = 0;
  for (const Link& link : links) {
    total += link.rows * std::max(link.distance, k_distances[link.location]);
    rows += link.rows;
  }
  return std::max(total / std::max(rows, 1.0), kShortestDistance);
}

double factor(Links links, double own_reach, const Values& reaches) {
  double total = 0, rows = 0;
  for (const Link& link : links) {
    total += link.rows * (own_reach / reaches[link.location]);
    rows += link.rows;
  }
  return std::min(total / rows, kMaxMagnitude);
}

// Every location's links. Ties make some lists longer than k + 1; those are kept apart.
class Neighborhoods {
 public:
  Neighborhoods(const NeighborIndex& index, const LofOptions& options, Context& context)
      : width_(std::min(options.k + 1, index.size())),
        links_(index.size() * width_),
        longer_(index.size()),
        k_distances(index.size()),
        euclidean_k_distances(index.size()),
        reaches(index.size()) {
    index.search_self({width_, options.tie_tolerance}, context, [&](std::size_t own, auto found) {
      if (found.size() > width_) longer_[own].resize(found.size());
      Link* link = found.size() > width_ ? longer_[own].data() : &links_[own * width_];
      k_distances[own] = write_links(found, index, options.kernel, own, link);
      euclidean_k_distances[own] =
          std::sqrt(std::ranges::max(found, {}, &Neighbor::squared_distance).squared_distance);
    });
    for_each(context,
             [&](std::size_t own, Links links) { reaches[own] = mean_reach(links, k_distances); });
  }

  template <class Use>
  void for_each(Context& context, Use use) const {
    parallel_for(
        longer_.size(), block_for(2.0 * width_), context, [&](std::size_t begin, std::size_t end) {
          for (std::size_t own = begin; own < end; ++own) {
            use(own,
                longer_[own].empty() ? Links(&links_[own * width_], width_) : Links(longer_[own]));
          }
        });
  }

 private:
  std::size_t width_;
  AlignedVector<Link> links_;
  std::vector<std::vector<Link>> longer_;

 public:
  Values k_distances, euclidean_k_distances, reaches;
};

// A search for k + 1 locations leaves room for the query's own; drop the spare if it has none.
std::span<Neighbor> without_spare(std::span<Neighbor> found, const LofOptions& options) {
  std::sort(found.begin(), found.end(), [](const Neighbor& a, const Neighbor& b) {
    return std::pair(a.squared_distance, a.location) < std::pair(b.squared_distance, b.location);
  });
  if (found.size() <= options.k || found[0].squared_distance == 0) return found;
  const double limit = found[options.k - 1].squared_distance * (1 + options.tie_tolerance);
  while (found.back().squared_distance > limit) found = found.first(found.size() - 1);
  return found;
}

}  // namespace

void LofOptions::restore() const {
  kernel.validate();
  require(kernel.kind != pairwise::KernelKind::kPolynomial,
          "LOF takes kernel='rbf' or 'linear', whose neighbours are the Euclidean ones.");
  require(k >= 1 && k <= kMaxRows, "n_neighbors must be at least 1.");
  require(tie_tolerance >= 0 && tie_tolerance < 1, "The tie tolerance must be from 0 to 1.");
}

Fitted<LocalOutlierFactor> LocalOutlierFactor::fit(RowsView rows, const LofOptions& options,
                                                   Context& context) {
  options.restore();
  require_rows(rows, 2);
  LocalOutlierFactor model;
  model.options_ = options;
  Indices location_of;
  model.index_ = NeighborIndex(rows, location_of, context);
  Neighborhoods neighborhoods(model.index_, options, context);
  Values factors(model.index_.size());
  neighborhoods.for_each(context, [&](std::size_t own, Links links) {
    factors[own] = factor(links, neighborhoods.reaches[own], neighborhoods.reaches);
  });
  model.k_distances_ = std::move(neighborhoods.k_distances);
  model.reaches_ = std::move(neighborhoods.reaches);
  return {std::move(model), gather(factors, location_of)};
}

void LocalOutlierFactor::restore() const {
  require(k_distances_.size() == index_.size() && reaches_.size() == index_.size(),
          "The LOF model's sizes disagree.");
}

Values LocalOutlierFactor::score_rows(RowsView rows, Context& context) const {
  Values scores(rows.rows);
  const SearchOptions search{options_.k + 1, options_.tie_tolerance};
  index_.search(rows, search, context, [&](std::size_t query, std::span<Neighbor> found) {
    found = without_spare(found, options_);
    std::vector<Link> links(found.size());
    write_links(found, index_, options_.kernel, index_.size(), links.data());
    // A single location has no density to compare with.
    scores[query] = index_.size() == 1 ? 1 + links[0].distance
                                       : factor(links, mean_reach(links, k_distances_), reaches_);
  });
  return scores;
}

Values reach_radii(const NeighborIndex& index, const LofOptions& options, Context& context) {
  options.restore();
  const Neighborhoods neighborhoods(index, options, context);
  Values radii = neighborhoods.reaches;
  if (options.kernel.kind == pairwise::KernelKind::kLinear) return radii;
  neighborhoods.for_each(context, [&](std::size_t own, Links links) {
    // Far out, feature distances round to √2, whose radius would be infinite. No mean is longer
    // than the longest reach.
    double longest = neighborhoods.euclidean_k_distances[own];
    for (const Link& link : links) {
      if (link.rows > 0)
        longest = std::max(longest, neighborhoods.euclidean_k_distances[link.location]);
    }
    const double lost = std::min(square(radii[own]) / 2, 1.0);
    radii[own] = std::min(longest, std::sqrt(-std::log1p(-lost) / options.kernel.gamma));
  });
  return radii;
}

}  // namespace outskirts::neighbors
