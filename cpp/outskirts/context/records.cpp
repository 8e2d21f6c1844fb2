#include "outskirts/context/records.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <numeric>

#include "outskirts/base/distinct_rows.hpp"
#include "outskirts/base/errors.hpp"
#include "outskirts/base/random.hpp"

namespace outskirts::context {
namespace {

constexpr std::uint64_t kSeed = 0x6f7574736b697274;

double as_cell(std::uint64_t bits) { return static_cast<double>(bits >> 12); }

std::uint64_t with_cell(std::uint64_t bits, double cell) {
  const float rounded = std::isnan(cell) ? INFINITY : std::clamp(cell, -1e38, 1e38) + 0.0;
  return mix_bits(bits + std::bit_cast<std::uint32_t>(rounded));
}

}  // namespace

double hash_of_text(std::string_view text) {
  std::uint64_t bits = mix_bits(kSeed + text.size()), word = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    word = word << 8 | static_cast<unsigned char>(text[i]);
    if (i % 8 == 7) bits = mix_bits(bits + word);
  }
  return as_cell(mix_bits(bits + word));
}

double hash_of_plain(std::string_view text) {
  char lower[64];
  if (text.empty() || text.size() > sizeof lower || text.back() == '.') return NAN;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const unsigned char byte = text[i];
    if (byte <= ' ' || byte > '~') return NAN;
    lower[i] = byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
  }
  const auto has_only = [&](const char* set) { return text.find_first_not_of(set) == text.npos; };
  const bool is_whole = text[0] != '0' && has_only("0123456789");
  return is_whole || !has_only("0123456789+-.,") ? hash_of_text({lower, text.size()}) : NAN;
}

double hash_of_whole(std::int64_t number) {
  char digits[20];
  return hash_of_text({digits, std::to_chars(digits, std::end(digits), number).ptr});
}

double hash_of_cells(const double* record, IndexSpan columns) {
  std::uint64_t bits = kSeed;
  for (Index column : columns) bits = with_cell(bits, record[column]);
  return as_cell(bits);
}

double content_of(const double* record, std::size_t cells) {
  std::uint64_t bits = kSeed;
  for (std::size_t c = kLeadingCells; c < cells; ++c) bits = with_cell(bits, record[c]);
  return as_cell(bits);
}

void require_records(RowsView records, std::size_t cells) {
  require(cells >= kLeadingCells, "A record lacks its leading cells.");
  require_columns(records, cells);
  require_finite(records, Missing::kAllow);
}

void require_verdicts(ValueSpan verdicts, std::size_t rows) {
  require(verdicts.empty() || verdicts.size() == rows, "Give one verdict per row.");
}

KeyGroups::KeyGroups(RowsView records, Index key, Context& context) {
  require(key == kNoColumn || key < records.columns, "The key's column does not exist.");
  Indices kept;
  Values cells;
  kept.reserve(records.rows);
  cells.reserve(records.rows);
  Pacer pacer;
  for (Index row = 0; row < records.rows; ++row, pacer.passed()) {
    const double cell = key == kNoColumn ? 0 : records[row][key];
    (std::isnan(cell) ? left_out : kept).push_back(row);
    if (!std::isnan(cell)) cells.push_back(cell);
  }
  const DistinctRows distinct = distinct_rows({cells.data(), cells.size(), 1}, context);
  keys = gather(cells, distinct.first_rows);
  starts_.resize(keys.size() + 1);
  for (Index group : distinct.location_of) ++starts_[group + 1];
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  Indices next = starts_;
  rows_.resize(kept.size());
  for (std::size_t i = 0; i < kept.size(); ++i, pacer.passed()) {
    rows_[next[distinct.location_of[i]]++] = kept[i];
  }
}

KeyGroups KeyGroups::in_time(RowsView records) && {
  Values times(records.rows);
  for (std::size_t row = 0; row < records.rows; ++row) times[row] = records[row][kTime];
  if (std::ranges::none_of(times, [](double time) { return std::isnan(time); }) &&
      std::ranges::is_sorted(times)) {
    return std::move(*this);
  }
  Indices rows, starts = {0};
  Pacer pacer;
  for (std::size_t group = 0; group < size(); ++group) {
    for (Index row : (*this)[group]) (std::isnan(times[row]) ? left_out : rows).push_back(row);
    std::stable_sort(rows.begin() + starts.back(), rows.end(), [&](Index a, Index b) {
      pacer.passed();
      return times[a] < times[b];
    });
    starts.push_back(rows.size());
  }
  rows_ = std::move(rows);
  starts_ = std::move(starts);
  return std::move(*this);
}

}  // namespace outskirts::context
