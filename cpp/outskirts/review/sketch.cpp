#include "outskirts/review/sketch.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/ensemble/lens.hpp"

namespace outskirts::review {
namespace {

using ensemble::View;

constexpr std::size_t kBlockCells = 1 << 19;

void append(Values& all, const Values& more) { all.insert(all.end(), more.begin(), more.end()); }

Values surprises_by_rank(ValueSpan scores) {
  Values found = rank_shares(scores);
  for (double& share : found) share = -std::log(1 - share + 0.5 / found.size());
  return found;
}

Matrix mean_in_each_bin(RowsView ranks, IndexSpan rows, const forest::BinnedRows& cells) {
  Matrix means(ranks.columns, forest::kBins);
  for (std::size_t c = 0; c < ranks.columns; ++c) {
    Values counts(forest::kBins);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::size_t bin = cells.bins(c)[rows[i]];
      means[c][bin] += (ranks[i][c] - means[c][bin]) / ++counts[bin];
    }
  }
  return means;
}

}  // namespace

Sketch::Sketch(RowsView rows, const Indices& categorical, ValueSpan surprises,
               const SketchOptions& options, std::uint64_t seed, Context& context) {
  require_rows(rows, 1);
  require_finite(rows, Missing::kAllow);
  require_columns_exist(categorical, rows.columns);
  require(surprises.size() == rows.rows, "Give one surprise per row.");
  require_finite(surprises, "surprises");

  const Indices drawn = Random(seed).sample(
      rows.rows, std::clamp(options.sample_cells / rows.columns, options.least_sample_rows,
                            options.most_sample_rows));
  const Matrix sample = gather(rows, drawn);
  ensemble::Lens lens;
  lens.order = ensemble::ColumnOrder(sample, categorical, all_indices(rows.columns));
  lens.viewer = ensemble::Viewer(lens.order.arranged(sample), lens.order.places_of(categorical),
                                 true, {}, context);
  const ensemble::Views seen = lens.look_at(sample, context);
  const Matrix sample_ranks = seen.of(View::kRanks);

  neighbors::SampledDistanceOptions near = options.neighbours;
  near.most_rows = std::clamp(options.neighbour_cells / sample_ranks.columns,
                              options.least_neighbours, near.most_rows);
  const Indices each = all_indices(drawn.size());
  const auto neighbours =
      neighbors::SampledDistance::fit(sample_ranks, each, each, near, seed, context);

  forest::IsolationOptions cuts = options.isolation;
  cuts.seed = seed;
  const auto forest =
      forest::IsolationForest::fit(seen.of(View::kCompressed), each, each, cuts, context);

  Values remoteness, isolation;
  cells_.emplace(seen.of(View::kRanksAndWhitened), rows.rows, context);
  Progress progress(context, "sketching the rows", rows.rows);
  const std::size_t block = kBlockCells / cells_->columns() + 1;
  for (std::size_t first = 0; first < rows.rows; first += block) {
    const ensemble::Views views =
        lens.look_at(rows.slice(first, std::min(first + block, rows.rows)), context);
    cells_->append(views.of(View::kRanksAndWhitened), context);
    append(remoteness, neighbours.model.score(views.of(View::kRanks), context));
    append(isolation, forest.model.score(views.of(View::kCompressed), context));
    progress.advance(views.rows());
  }
  for (Index i : each) {
    remoteness[drawn[i]] = neighbours.training_scores[i];
    isolation[drawn[i]] = forest.training_scores[i];
  }
  levels_ = mean_in_each_bin(sample_ranks, drawn, *cells_);

  surprises_ = Matrix(rows.rows, kMeasures);
  const auto fill = [&](Measure measure, ValueSpan own) {
    for (std::size_t row = 0; row < rows.rows; ++row) {
      const double slowed = std::lerp(options.full_surprise, own[row], options.further_slope);
      surprises_[row][measure] = std::min(own[row], slowed);
    }
  };
  fill(kScore, surprises);
  fill(kRemoteness, surprises_by_rank(remoteness));
  fill(kIsolation, surprises_by_rank(isolation));
  unusualness_.emplace(gather(surprises_, drawn), rows.rows, context);
  unusualness_->append(surprises_, context);
  for (const forest::BinnedRows* part : {&*cells_, &*unusualness_}) {
    for (std::size_t c = 0; c < part->columns(); ++c) columns_.push_back(part->bins(c));
  }
}

Matrix Sketch::ranks(IndexSpan picks) const {
  Matrix found(picks.size(), width());
  for (std::size_t c = 0; c < width(); ++c) {
    for (std::size_t i = 0; i < picks.size(); ++i) found[i][c] = levels_[c][columns_[c][picks[i]]];
  }
  return found;
}

}  // namespace outskirts::review
