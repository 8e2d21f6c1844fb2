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

Matrix mean_in_each_bin(RowsView sample, IndexSpan rows, const forest::BinnedRows& cells) {
  Matrix means(sample.columns, forest::kBins);
  for (std::size_t c = 0; c < sample.columns; ++c) {
    Values counts(forest::kBins);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::size_t bin = cells.bins(c)[rows[i]];
      means[c][bin] += (sample[i][c] - means[c][bin]) / ++counts[bin];
    }
  }
  return means;
}

}  // namespace

Sketch::Sketch(RowsView rows, const Indices& categorical, ValueSpan scores,
               const SketchOptions& options, std::uint64_t seed, Context& context) {
  require_rows(rows, 1);
  require_finite(rows, Missing::kAllow);
  require_columns_exist(categorical, rows.columns);
  require(scores.size() == rows.rows, "Give one score per row.");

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
  const Matrix sample_cells = seen.of(View::kRanksAndWhitened);
  cells_.emplace(sample_cells, rows.rows, context);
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
  levels_ = mean_in_each_bin(sample_cells, drawn, *cells_);

  surprises_ = Matrix(rows.rows, kMeasures);
  const double least_share = 0.5 / rows.rows;
  const double scale = std::min(options.most_surprise / -std::log(least_share), 1.0);
  const auto fill = [&](Measure measure, ValueSpan values) {
    const Values shares = rank_shares(values);
    for (std::size_t row = 0; row < rows.rows; ++row) {
      surprises_[row][measure] = -scale * std::log(1 - shares[row] + least_share);
    }
  };
  fill(kScore, scores);
  fill(kRemoteness, remoteness);
  fill(kIsolation, isolation);
  unusualness_.emplace(gather(surprises_, drawn), rows.rows, context);
  unusualness_->append(surprises_, context);
  for (const forest::BinnedRows* part : {&*cells_, &*unusualness_}) {
    for (std::size_t c = 0; c < part->columns(); ++c) columns_.push_back(part->bins(c));
  }
}

Matrix Sketch::cells_from(std::size_t first, IndexSpan picks) const {
  Matrix found(picks.size(), width());
  for (std::size_t c = 0; c < width(); ++c) {
    for (std::size_t i = 0; i < picks.size(); ++i)
      found[i][c] = levels_[first + c][columns_[first + c][picks[i]]];
  }
  return found;
}

}  // namespace outskirts::review
