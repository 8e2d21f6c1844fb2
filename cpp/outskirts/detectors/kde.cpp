#include "outskirts/detectors/kde.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "outskirts/base/distinct_rows.hpp"
#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::detectors {
namespace {

using simd::kPanelRows;

// The tiles raise each kernel value to at least 2^-500, which must stay negligible.
constexpr double kLeastSum = 0x1p-400;
// The dot form cancels terms of this size, which costs about 1e-12.
constexpr double kLargestDotTerm = 4096;
constexpr std::size_t kCarefulQueries = 4;

simd::Tile part_of(simd::Tile tile, std::size_t first_panel, std::size_t end_panel) {
  tile.panels += first_panel * kPanelRows * tile.columns;
  tile.row_terms += first_panel * kPanelRows;
  tile.panel_count = end_panel - first_panel;
  return tile;
}

}  // namespace

double scott_bandwidth(RowsView rows) {
  const double variance = 1 / (pairwise::default_gamma(rows) * rows.columns);
  return std::sqrt(variance) * std::pow(rows.rows, -1 / (rows.columns + 4.0));
}

Fitted<Kde> Kde::fit(RowsView rows, double bandwidth, Context& context) {
  require_rows(rows, 2);
  const DistinctRows distinct = distinct_rows(rows, context);
  Kde model;
  model.bandwidth_ = bandwidth;
  model.locations_ = gather(rows, distinct.first_rows);
  model.counts_.resize(model.locations_.rows);
  for (Index location : distinct.location_of) ++model.counts_[location];
  model.restore();
  Values scores = gather(model.scores_of(model.locations_, true, context), distinct.location_of);
  return {std::move(model), std::move(scores)};
}

void Kde::restore() {
  require(bandwidth_ >= 1e-150 && bandwidth_ <= 1e150, "bandwidth must be from 1e-150 to 1e150.");
  require(!counts_.empty() && counts_.size() == locations_.rows && std::ranges::min(counts_) > 0,
          "The density's sizes disagree.");
  require_finite(locations_);
  space_ = {{pairwise::KernelKind::kRbf, 0.5 / square(bandwidth_)}, locations_};
  const pairwise::Embedded embedded = space_.embed(locations_);
  panels_ = pairwise::Panels(columns());
  panels_.reserve(embedded.size());
  Pacer pacer;
  for (std::size_t i = 0; i < embedded.size(); ++i, pacer.passed(columns())) {
    panels_.append(embedded[i], embedded.terms[i]);
  }
  weights_.assign(counts_.begin(), counts_.end());
  weights_.resize(panels_.padded_rows(), 0.0);
  zeros_.assign(panels_.padded_rows(), 0.0);
  rows_ = sum(weights_);
}

Values Kde::score_rows(RowsView rows, Context& context) const {
  return scores_of(rows, false, context);
}

Values Kde::scores_of(RowsView rows, bool own, Context& context) const {
  const pairwise::Embedded queries = space_.embed(rows);
  const double log_volume = columns() * std::log(std::sqrt(2 * std::numbers::pi) * bandwidth_);
  Values scores(rows.rows);
  Progress progress(context, "summing kernels", rows.rows);
  const std::size_t block = round_up(panels_.query_block(), kPanelRows);
  parallel_for(rows.rows, block, context, [&](std::size_t begin, std::size_t end) {
    for (std::size_t first = begin; first < end; first += kPanelRows) {
      log_sums(queries, first, std::min(kPanelRows, end - first), own, &scores[first]);
    }
    Indices unsure;
    for (Index row = begin; row < end; ++row) {
      if (std::isnan(scores[row])) unsure.push_back(row);
    }
    for (std::size_t i = 0; i < unsure.size(); i += kCarefulQueries, context.poll()) {
      const std::size_t count = std::min(kCarefulQueries, unsure.size() - i);
      careful_log_sums(queries, IndexSpan(unsure).subspan(i, count), own, scores.data());
    }
    for (std::size_t row = begin; row < end; ++row) {
      scores[row] = log_volume + (std::log(rows_ - own) - scores[row]);
    }
    progress.advance(end - begin);
  });
  return scores;
}

// Writes NaN where the fast form cannot be trusted.
void Kde::log_sums(const pairwise::Embedded& queries, std::size_t begin, std::size_t count,
                   bool own, double* out) const {
  const double* pointers[kPanelRows];
  double terms[kPanelRows], sums[kPanelRows] = {}, part[kPanelRows];
  std::size_t lanes[kPanelRows], near = 0;
  for (std::size_t i = 0; i < count; ++i) {
    out[i] = std::numeric_limits<double>::quiet_NaN();
    if (-queries.terms[begin + i] > kLargestDotTerm) continue;
    pointers[near] = queries[begin + i];
    terms[near] = queries.terms[begin + i];
    lanes[near++] = i;
  }
  const simd::Tile tile = panels_.tile(pointers, terms, near);
  const auto weighted_sum = simd::kernels().wide.weighted_sum[simd::kGaussianByDot];
  const auto add_panels = [&](std::size_t first, std::size_t end) {
    weighted_sum(part_of(tile, first, end), weights_.data() + first * kPanelRows, part);
    for (std::size_t i = 0; i < near; ++i) sums[i] += part[i];
  };
  const std::size_t home = own ? begin / kPanelRows : tile.panel_count;
  add_panels(0, home);
  if (own) {
    add_panels(home + 1, tile.panel_count);
    // Subtracting a row's own term afterwards would wipe out the small ones.
    for (std::size_t i = 0; i < near; ++i) {
      double weights[kPanelRows];
      std::copy_n(&weights_[begin], kPanelRows, weights);
      sums[i] += std::exchange(weights[lanes[i]], 0) - 1;
      weighted_sum(part_of(panels_.tile(pointers + i, terms + i, 1), home, home + 1), weights,
                   part);
      sums[i] += part[0];
    }
  }
  for (std::size_t i = 0; i < near; ++i) {
    if (sums[i] >= kLeastSum) out[lanes[i]] = std::log(sums[i]);
  }
}

void Kde::careful_log_sums(const pairwise::Embedded& queries, IndexSpan picks, bool own,
                           double* out) const {
  // In embedded coordinates a kernel value is 2^(−squared distance / 2).
  constexpr double kNegligible = 2 * 90, kToNats = -std::numbers::ln2 / 2;
  AlignedVector<double> buffer(picks.size() * panels_.padded_rows());
  const double* pointers[kCarefulQueries];
  double* distances[kCarefulQueries];
  for (std::size_t i = 0; i < picks.size(); ++i) {
    pointers[i] = queries[picks[i]];
    distances[i] = &buffer[i * panels_.padded_rows()];
  }
  simd::Tile tile = panels_.tile(pointers, nullptr, picks.size());
  tile.row_terms = zeros_.data();
  simd::kernels().wide.store[simd::kSquaredDistance](tile, distances);
  for (std::size_t i = 0; i < picks.size(); ++i) {
    double* squared = distances[i];
    const double copies = own ? counts_[picks[i]] - 1 : 0;
    if (own) squared[picks[i]] = std::numeric_limits<double>::infinity();
    const double least = copies > 0 ? 0 : *std::min_element(squared, squared + counts_.size());
    double total = copies;
    for (std::size_t j = 0; j < counts_.size(); ++j) {
      const double excess = squared[j] - least;
      if (excess < kNegligible) total += weights_[j] * std::exp(kToNats * excess);
    }
    out[picks[i]] = std::max(std::log(total) + kToNats * least, -simd::kLargestNorm);
  }
}

}  // namespace outskirts::detectors
