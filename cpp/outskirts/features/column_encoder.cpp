#include "outskirts/features/column_encoder.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/search.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::features {
namespace {

constexpr std::size_t kMostIndicators = 48;    // for one column
constexpr std::size_t kIndicatorBudget = 256;  // for all, but at least 4 each
constexpr std::size_t kFewestRowsForIndicator = 3;
constexpr std::size_t kSampleRows = 200'000;

}  // namespace

ColumnEncoder::Coding ColumnEncoder::numeric_coding(Values cells) {
  Coding coding;
  coding.indicators = std::erase_if(cells, [](double cell) { return std::isnan(cell); }) > 0;
  coding.fill = quantile(gather(cells, spread_indices(cells.size(), 10'001)), 0.5);
  return coding;
}

ColumnEncoder::Coding ColumnEncoder::categorical_coding(Values cells, std::size_t most_indicators) {
  std::transform(cells.begin(), cells.end(), cells.begin(), nan_last);
  Coding coding;
  Values counts;
  for (Index row : ascending_order(cells)) {
    if (counts.empty() || cells[row] != coding.categories.back()) {
      coding.categories.push_back(cells[row]);
      counts.push_back(0);
    }
    ++counts.back();
  }
  // An unseen category is as rare as one seen once, so training rows look as new ones will.
  counts.push_back(1);
  const double commonest = *std::max_element(counts.begin(), counts.end());
  for (double count : counts) coding.rarities.push_back(std::log(commonest / count) / 2);
  coding.indicator_of.resize(counts.size());
  for (Index category : ascending_order(coding.rarities)) {
    if (coding.indicators == most_indicators || counts[category] < kFewestRowsForIndicator) break;
    coding.indicator_of[category] = ++coding.indicators;
  }
  return coding;
}

ColumnEncoder::ColumnEncoder(RowsView rows, IndexSpan categorical, Context& context)
    : codings_(rows.columns) {
  require_rows(rows, 1);
  const std::vector<bool> is_category = column_mask(categorical, rows.columns);
  const std::size_t most_indicators = std::clamp<std::size_t>(
      kIndicatorBudget / std::max<std::size_t>(categorical.size(), 1), 4, kMostIndicators);
  const Indices sample = Random(0).sample(rows.rows, kSampleRows);
  parallel_for(rows.columns, block_for(10.0 * sample.size()), context,
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t column = begin; column < end; ++column) {
                   Values cells = column_values(rows, column, sample);
                   codings_[column] = is_category[column]
                                          ? categorical_coding(std::move(cells), most_indicators)
                                          : numeric_coding(std::move(cells));
                 }
               });
  restore();
}

void ColumnEncoder::Coding::restore() const {
  const std::size_t entries = categories.empty() ? 0 : categories.size() + 1;
  require(rarities.size() == entries && indicator_of.size() == entries &&
              indicators <= std::max<std::size_t>(categories.size(), 1) &&
              std::abs(fill) <= kMaxMagnitude,
          "The encoder's sizes disagree.");
  require_finite(RowsView{rarities.data(), entries, 1});
  for (Index indicator : indicator_of)
    require(indicator <= indicators, "An indicator does not exist.");
}

void ColumnEncoder::restore() {
  for (Index column = 0; column < columns(); ++column) {
    for (Index output = 0; output <= codings_[column].indicators; ++output) {
      if (output > 0 || !codings_[column].categories.empty()) derived_.push_back(sources_.size());
      sources_.push_back(column);
    }
  }
}

void ColumnEncoder::transform(RowsView rows, GridSpan encoded) const {
  require_columns(rows, columns());
  std::size_t first = 0;
  for (std::size_t column = 0; column < columns(); ++column) {
    const Coding& coding = codings_[column];
    const GridSpan out = encoded.band(first, 1 + coding.indicators);
    first += out.columns;
    if (coding.categories.empty()) {
      for (std::size_t row = 0; row < rows.rows; ++row) {
        const double cell = rows[row][column];
        out(row, 0) = std::isnan(cell) ? coding.fill : cell;
        if (coding.indicators > 0) out(row, 1) = std::isnan(cell);
      }
      continue;
    }
    for (std::size_t c = 1; c < out.columns; ++c) {
      for (std::size_t row = 0; row < rows.rows; ++row) out(row, c) = 0;
    }
    const auto cell = [&](std::size_t row) { return nan_last(rows[row][column]); };
    const std::size_t unseen = coding.categories.size();
    for_each_place(
        coding.categories, rows.rows, [&](double own, std::size_t row) { return own < cell(row); },
        [&](std::size_t row, std::size_t category) {
          if (category < unseen && coding.categories[category] != cell(row)) category = unseen;
          // With no indicator this marks column 0, which the rarity then overwrites.
          out(row, coding.indicator_of[category]) = 1;
          out(row, 0) = coding.rarities[category];
        });
  }
}

Matrix ColumnEncoder::transform(RowsView rows) const {
  constexpr std::size_t kCachedRows = 32;
  Matrix encoded(rows.rows, sources_.size());
  for (std::size_t begin = 0; begin < rows.rows; begin += kCachedRows) {
    const std::size_t end = std::min(begin + kCachedRows, rows.rows);
    transform(rows.slice(begin, end), grid_of(encoded).slice(begin, end));
  }
  return encoded;
}

}  // namespace outskirts::features
