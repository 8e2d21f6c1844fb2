#include "outskirts/detectors/micro_classifier.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/distinct_rows.hpp"
#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/neighbors/rank_split.hpp"
#include "outskirts/pairwise/panels.hpp"
#include "outskirts/validation/cross_fit.hpp"

namespace outskirts::detectors {
namespace {

constexpr std::size_t kLloydSteps = 2, kSampleRowsPerCluster = 20;
constexpr double kNoveltyHeight = 0.25;

// Means about a member, so that equal rows give that row exactly.
Matrix centroids(RowsView rows, const auto& groups, Context& context) {
  Matrix centres(groups.size(), rows.columns);
  for (std::size_t group = 0; group < groups.size(); ++group) {
    context.poll();
    const double* first = rows[groups[group][0]];
    double* centre = centres[group];
    for (Index row : groups[group]) {
      for (std::size_t c = 0; c < rows.columns; ++c) centre[c] += rows[row][c] - first[c];
    }
    for (std::size_t c = 0; c < rows.columns; ++c)
      centre[c] = first[c] + centre[c] / groups[group].size();
  }
  return centres;
}

// The rows nearest to each centre, for the centres that have any.
std::vector<Indices> groups_around(RowsView centres, RowsView rows, Context& context) {
  const auto nearest = pairwise::DistancePanels(centres).nearest(rows, context);
  std::vector<Indices> groups(centres.rows);
  for (Index row = 0; row < rows.rows; ++row) groups[nearest[row].row].push_back(row);
  std::erase_if(groups, [](const Indices& group) { return group.empty(); });
  return groups;
}

// k-means on a sample of `picks`, started from equal parts of it.
Matrix seed_centres(RowsView rows, const Indices& picks, std::size_t count, Random& random,
                    Context& context) {
  if (count == 0) return Matrix(0, rows.columns);
  const Matrix sample =
      gather(rows, gather(picks, random.sample(picks.size(), count * kSampleRowsPerCluster)));
  Indices order = all_indices(sample.rows);
  Matrix centres = centroids(
      sample, neighbors::equal_parts(sample, Values(rows.columns, 1.0), order, count, context),
      context);
  for (std::size_t step = 0; step < kLloydSteps; ++step)
    centres = centroids(sample, groups_around(centres, sample, context), context);
  return centres;
}

}  // namespace

MicroClassifier::MicroClassifier(RowsView rows, const std::vector<bool>& is_flagged,
                                 IndexSpan picks, const MicroOptions& options, Context& context)
    : neighbors_(options.neighbors) {
  require(options.max_clusters >= 2 && options.max_clusters <= 100'000,
          "max_clusters must be from 2 to 100,000.");
  Indices flagged, others;
  for (Index row : picks) (is_flagged[row] ? flagged : others).push_back(row);
  // Each class gets seeds of its own, or the rare one would vanish among the other's clusters.
  Random random(options.seed);
  // The counts follow all rows, so that each fold's model measures distances as the whole one does.
  const std::size_t all_flagged = std::ranges::count(is_flagged, true);
  const std::size_t for_flagged =
      std::min({(all_flagged + 1) / 2, options.max_clusters / 2, flagged.size()});
  const std::size_t for_others = std::min(
      {(rows.rows - all_flagged + 7) / 8, options.max_clusters - for_flagged, others.size()});
  Matrix seeds = seed_centres(rows, others, for_others, random, context);
  const Matrix more = seed_centres(rows, flagged, for_flagged, random, context);
  for (std::size_t i = 0; i < more.rows; ++i) seeds.append(more[i]);

  const Matrix members = gather(rows, picks);
  const std::vector<Indices> groups = groups_around(seeds, members, context);
  centres_ = centroids(members, groups, context);
  for (std::size_t group = 0; group < groups.size(); ++group) {
    context.poll();
    double flags = 0, spread = 0;
    for (Index row : groups[group]) {
      flags += is_flagged[picks[row]];
      spread += squared_distance(members[row], centres_[group], columns()) / groups[group].size();
    }
    sizes_.push_back(groups[group].size());
    flags_.push_back(flags);
    spreads_.push_back(spread);
  }
  const Values middle = rough_medians(members);
  Values reaches;
  for (Index row : spread_indices(members.rows, 2001))
    reaches.push_back(std::sqrt(squared_distance(members[row], middle.data(), columns())));
  std::erase(reaches, 0.0);
  if (!reaches.empty()) unit_ = quantile(reaches, 0.5);
  restore();
}

void MicroClassifier::restore() {
  const std::size_t count = centres_.rows;
  require(count > 0 && sizes_.size() == count && flags_.size() == count && spreads_.size() == count,
          "The micro-clusters' sizes disagree.");
  require(neighbors_ >= 1 && neighbors_ <= 1000, "n_neighbors must be from 1 to 1,000.");
  require(unit_ > 0 && std::isfinite(unit_), "The unit of distance is impossible.");
  for (std::size_t i = 0; i < count; ++i) {
    require(sizes_[i] >= 1 && sizes_[i] <= kMaxRows && flags_[i] >= 0 && flags_[i] <= sizes_[i] &&
                spreads_[i] >= 0,
            "A micro-cluster's summary is impossible.");
  }
  Context context(1);
  index_ = neighbors::BrTree({centres_, centres_}, 0, context);
}

double MicroClassifier::score_from(std::span<const neighbors::BrTree::Near> nearest) const {
  // The mean squared distance to a cluster's rows; the floor keeps ratios defined for copies.
  const auto expected = [&](const auto& near) {
    return std::clamp(near.first + spreads_[near.second], 1e-300, 1e300);
  };
  double least = 1e300;
  for (const auto& near : nearest) least = std::min(least, expected(near));
  double weight = 0, flagged = 0, distance = 0;
  for (const auto& near : nearest) {
    const double size = sizes_[near.second];
    const double own = std::sqrt(size) * (least / expected(near));
    weight += own;
    flagged += own * flags_[near.second] / size;
    distance += std::sqrt(expected(near)) / nearest.size();
  }
  const double share = flagged / weight;
  return share + (1 - share) * kNoveltyHeight * distance / (distance + unit_);
}

Values MicroClassifier::score_rows(RowsView rows, Context& context) const {
  Values scores(rows.rows);
  Progress progress(context, "scoring", rows.rows);
  const std::size_t block = block_for(0.2 * centres_.cells.size());
  parallel_for(rows.rows, block, context, [&](std::size_t begin, std::size_t end) {
    std::vector<neighbors::BrTree::Near> nearest;
    for (std::size_t row = begin; row < end; ++row) {
      index_.nearest(rows[row], neighbors_, nearest);
      scores[row] = score_from(nearest);
    }
    progress.advance(end - begin);
  });
  return scores;
}

Fitted<MicroClassifier> fit_micro_classifier(RowsView rows, IndexSpan flagged,
                                             const MicroOptions& options, Context& context) {
  require_rows(rows, 2);
  require_rows_exist(flagged, rows.rows);
  std::vector<bool> is_flagged(rows.rows);
  for (Index row : flagged) is_flagged[row] = true;
  const auto fit = [&](IndexSpan picks) {
    return MicroClassifier(rows, is_flagged, picks, options, context);
  };
  Values scores = validation::cross_fitted_scores(rows, options.seed, context, fit);

  // Copies with one label fall into different folds, yet a threshold must not split them.
  scores = means_of_equal_rows(distinct_rows(rows, context), is_flagged, scores);
  return {fit(all_indices(rows.rows)), std::move(scores)};
}

}  // namespace outskirts::detectors
