#include "outskirts/validation/seen_rows.hpp"

#include <algorithm>

#include "outskirts/base/distinct_rows.hpp"
#include "outskirts/base/errors.hpp"
#include "outskirts/base/random.hpp"

namespace outskirts::validation {
namespace {

// Saved models hold these hashes, so they must not change.
std::uint64_t hash_of(const double* row, std::size_t columns) {
  std::uint64_t hash = 0;
  for (std::size_t c = 0; c < columns; ++c)
    hash = std::rotl(hash, 23) + mix_bits(bits_of(row[c]) + c);
  return mix_bits(hash);
}

}  // namespace

SeenRows::SeenRows(RowsView rows, ValueSpan scores) {
  require(scores.size() == rows.rows, "Give one score per row.");
  require_finite(scores, "The scores");
  std::vector<std::pair<std::int64_t, double>> all;
  Pacer pacer;
  for (std::size_t row = 0; row < rows.rows; ++row, pacer.passed(rows.columns)) {
    all.emplace_back(hash_of(rows[row], rows.columns), scores[row]);
  }
  std::ranges::sort(all);
  double equal = 0;
  for (const auto& [hash, score] : all) {
    if (hashes_.empty() || hash != hashes_.back()) {
      hashes_.push_back(hash);
      scores_.push_back(equal = 0);
    }
    scores_.back() += (score - scores_.back()) / ++equal;
  }
}

void SeenRows::restore() const {
  require(scores_.size() == hashes_.size(), "The seen rows' sizes disagree.");
}

Values SeenRows::recalled(RowsView rows, Values scores) const {
  require(scores.size() == rows.rows, "Give one score per row.");
  Pacer pacer;
  for (std::size_t row = 0; row < rows.rows; ++row, pacer.passed(rows.columns + 16)) {
    const std::int64_t hash = hash_of(rows[row], rows.columns);
    const auto at = std::partition_point(hashes_.begin(), hashes_.end(),
                                         [&](std::int64_t own) { return own < hash; });
    if (at != hashes_.end() && *at == hash) scores[row] = scores_[at - hashes_.begin()];
  }
  return scores;
}

}  // namespace outskirts::validation
