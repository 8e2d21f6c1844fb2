#include "outskirts/ensemble/views.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/rescaling.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::ensemble {
namespace {

constexpr std::size_t kBlockRows = 8 * ColumnMatrix::kRowStep;

// Tukey's lambda distribution is within 0.02 of the normal, from 0.1% to 99.9%.
double normal_quantile(double share) {
  return 4.91 * (std::pow(share, 0.14) - std::pow(1 - share, 0.14));
}

// Normal scores (van der Waerden, 1952). Equal cells share their middle rank.
Polyline ranks_among(const Values& sorted, std::size_t most_knots) {
  Values knots, scores;
  for (std::size_t k = 0; k <= most_knots; ++k) {
    const double knot =
        sorted[std::lround(towards_tails(1.0 * k / most_knots) * (sorted.size() - 1))];
    if (!knots.empty() && knot == knots.back()) continue;
    const auto [first, end] = std::ranges::equal_range(sorted, knot);
    knots.push_back(knot);
    scores.push_back(
        normal_quantile((first - sorted.begin() + (end - first) / 2.0) / sorted.size()));
  }
  return {std::move(knots), std::move(scores), 1, 1};
}

// In the deviation of a column that is nearly all one value, a rare mark would lie far out. This
// factor, 1 or less, moves it in to where a normal value of the same rarity lies.
double mark_factor(const Values& sorted) {
  const Values gaps = gaps_from(sorted[sorted.size() / 2], sorted);
  if (2 * gaps.size() > sorted.size() || gaps.empty()) return 1;
  const double deviations = -normal_quantile(0.5 * gaps.size() / sorted.size());
  return std::min(std::max(deviations, 1.0) / quantile(gaps, 0.5), 1.0);
}

}  // namespace

GridView Views::in_place(View view) const {
  if (view == View::kGiven) return given_;
  const std::size_t width = joined_.view().columns / 3;
  const bool starts_at_ranks = view == View::kRanks || view == View::kRanksAndWhitened;
  const bool is_pair = view == View::kCompressedAndRanks || view == View::kRanksAndWhitened;
  const std::size_t first = view == View::kWhitened ? 2 * width : starts_at_ranks ? width : 0;
  return joined_.view().band(first, is_pair ? 2 * width : width);
}

void Viewer::Column::compress(std::span<double> cells) const {
  const RowsView column{cells.data(), cells.size(), 1};
  rescale_column(column, 0, origin, before, kMaxMagnitude, cells.data());
  if (draws_in) simd::kernels().draw_in(cells.data(), cells.size(), after);
}

// The cells are standardised already if they are to `scale`.
Viewer::Column Viewer::numeric_column(Values cells, bool scale, const ViewOptions& options) {
  cells = gather(cells, ascending_order(cells));
  Column column{.draws_in = scale, .ranks = {}};
  const double factor = scale ? mark_factor(cells) : 1;
  if (scale) {
    column.before = factor / options.straight_deviations;
  } else {
    column.origin = cells[cells.size() / 2];
  }
  column.compress(cells);
  if (scale) {
    // Long tails have shrunk, so the column is standardised again, unless that inflates a mark.
    const double spread = deviation(cells);
    column.after = factor < 1 || spread == 0 ? options.straight_deviations : 1 / spread;
    for (double& cell : cells) cell *= column.after;
  }
  column.ranks.push_back(ranks_among(cells, options.rank_knots));
  return column;
}

Viewer::Viewer(RowsView sample, const Indices& categorical, bool scale, const ViewOptions& options,
               Context& context)
    : preparation_(sample, {}, {.standardise = scale, .encode = true, .categorical = categorical},
                   context) {
  ColumnMatrix prepared(sample.rows, sources().size());
  const GridSpan cells = prepared.span();
  parallel_for(sample.rows, kBlockRows, context, [&](std::size_t begin, std::size_t end) {
    preparation_.transform(sample.slice(begin, end), cells.slice(begin, end));
  });
  const std::vector<bool> is_derived = column_mask(preparation_.derived(), cells.columns);
  const Indices origins = sources();
  columns_.resize(cells.columns);
  Values noise(cells.columns);
  parallel_for(cells.columns, block_for(60.0 * cells.rows), context,
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t c = begin; c < end; ++c) {
                   const std::span<double> own = cells.column(c);
                   if (!is_derived[c]) {
                     columns_[c] = numeric_column({own.begin(), own.end()}, scale, options);
                     columns_[c].compress(own);
                   }
                   const double variance = square(deviation(own));
                   if (!scale || variance == 0) continue;
                   // Each given column yields its number or its rarity first.
                   const bool is_indicator = c > 0 && origins[c] == origins[c - 1];
                   noise[c] = is_indicator ? options.indicator_noise : std::max(1 - variance, 0.0);
                 }
               });
  Matrix rows = gather_rows(cells, all_indices(cells.rows));
  if (!scale) {
    features::ColumnScaler(rows, {}, {.standardise = false, .untouched = {}}, context).clip(rows);
  }
  whitening_ = features::Whitening(rows, noise, options.whitening, context);
}

void Viewer::restore() const {
  require(preparation_.encodes() && columns_.size() == sources().size() &&
              whitening_.columns() == columns_.size(),
          "The detector's views disagree in size.");
}

Views Viewer::look_at(Matrix given, Context& context) const {
  require_columns(given, columns());
  const std::size_t width = columns_.size();
  Views views;
  views.joined_ = ColumnMatrix(given.rows, 3 * width);
  parallel_for(given.rows, kBlockRows, context, [&](std::size_t begin, std::size_t end) {
    const GridSpan block = views.joined_.span().slice(begin, end);
    const GridSpan compressed = block.band(0, width), ranks = block.band(width, width);
    preparation_.transform(RowsView(given).slice(begin, end), compressed);
    for (std::size_t c = 0; c < width; ++c) {
      const Column& column = columns_[c];
      if (!column.ranks.empty()) column.compress(compressed.column(c));
      std::ranges::copy(compressed.column(c), ranks.column(c).begin());
      if (!column.ranks.empty()) column.ranks[0].apply(ranks.column(c));
    }
    whitening_.apply(compressed, block.band(2 * width, width));
  });
  views.given_ = std::move(given);
  return views;
}

}  // namespace outskirts::ensemble
