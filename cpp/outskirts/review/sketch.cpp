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

  cells_.emplace(seen.of(View::kRanksAndWhitened), rows.rows, context);
  Progress progress(context, "sketching the rows", rows.rows);
  const std::size_t block = kBlockCells / cells_->columns() + 1;
  for (std::size_t first = 0; first < rows.rows; first += block) {
    const ensemble::Views views =
        lens.look_at(rows.slice(first, std::min(first + block, rows.rows)), context);
    cells_->append(views.of(View::kRanksAndWhitened), context);
    const Values distances = neighbours.model.score(views.of(View::kRanks), context);
    remoteness_.insert(remoteness_.end(), distances.begin(), distances.end());
    progress.advance(views.rows());
  }
  for (Index i : each) remoteness_[drawn[i]] = neighbours.training_scores[i];
  levels_ = mean_in_each_bin(sample_ranks, drawn, *cells_);

  const auto bounded = [&](double surprise) {
    return std::min(surprise, std::lerp(options.full_surprise, surprise, options.further_slope));
  };
  remoteness_ = rank_shares(remoteness_);
  Matrix both(rows.rows, 2);
  for (std::size_t row = 0; row < rows.rows; ++row) {
    score_.push_back(both[row][0] = bounded(surprises[row]));
    remoteness_[row] = both[row][1] = bounded(-std::log(1 - remoteness_[row] + 0.5 / rows.rows));
  }
  unusualness_.emplace(gather(both, drawn), rows.rows, context);
  unusualness_->append(both, context);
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
