#include "outskirts/validation/seen_rows.hpp"

#include <algorithm>

#include "outskirts/base/distinct_rows.hpp"
#include "outskirts/base/errors.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/search.hpp"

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
  std::vector<std::int64_t> own(rows.rows);
  Pacer pacer;
  for (std::size_t row = 0; row < rows.rows; ++row, pacer.passed(rows.columns))
    own[row] = hash_of(rows[row], rows.columns);
  for_each_place(
      hashes_, rows.rows, [&](std::int64_t hash, std::size_t row) { return hash < own[row]; },
      [&](std::size_t row, std::size_t at) {
        if (at < hashes_.size() && hashes_[at] == own[row]) scores[row] = scores_[at];
        pacer.passed(16);
      });
  return scores;
}

}  // namespace outskirts::validation
