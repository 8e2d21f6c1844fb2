#include "outskirts/tables/whole_numbers.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/statistics.hpp"

namespace outskirts::tables {
namespace {

// The share of the cells that may break a pattern.
constexpr double kStrayShare = 0.02;
// With fewer cells than this, that all of them differ says little.
constexpr std::size_t kEnoughCells = 20;
// An ID stays one although some rows are repeated.
constexpr double kMostlyDistinct = 0.85;
// Quantities that are mostly distinct leave gaps between them, and a counter leaves few.
constexpr double kCountingSteps = 0.9;
// Numbers that all have one length may be keys from the first length, and are from the second.
constexpr int kKeyDigits = 9, kSureKeyDigits = 13;

struct Pattern {
  bool is_distinct, counts, rises;
  int shortest, longest;  // in digits
};

Pattern pattern_of(ValueSpan values) {
  const Indices order = ascending_order(values);
  std::size_t steps = 0, unit_steps = 0, falls = 0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    const double step = values[order[i]] - values[order[i - 1]];
    steps += step > 0;
    unit_steps += step == 1;
    falls += values[i] < values[i - 1];
  }
  const auto digits = [&](double share) {
    const double value = values[order[std::lround(share * (values.size() - 1))]];
    return 1 + static_cast<int>(std::log10(std::clamp(value, 1.0, 1e100)));
  };
  return {steps + 1 >= kMostlyDistinct * values.size(),
          steps > 1 && unit_steps >= kCountingSteps * steps, falls <= kStrayShare * values.size(),
          digits(kStrayShare), digits(1 - kStrayShare)};
}

}  // namespace

Guess guess_from_values(ValueSpan values, std::string_view hint) {
  require_finite(values, "A value");
  const auto odd =
      std::ranges::count_if(values, [](double v) { return v < 0 || v != std::floor(v); });
  if (values.empty() || odd > kStrayShare * values.size()) return {"number"};
  if (hint == "code") return {"category"};
  const auto [is_distinct, counts, rises, shortest, longest] = pattern_of(values);
  if (hint == "numbering") return {"category", is_distinct || longest > 2 ? "" : "a count"};
  if (is_distinct && counts && hint == "position") return {"identifier"};
  if (!is_distinct || values.size() < kEnoughCells || hint == "quantity") return {"number"};
  const int key_digits = shortest == longest ? shortest : 0;
  if (counts || key_digits >= kSureKeyDigits || (hint == "position" && (rises || shortest >= 5))) {
    return {"identifier", "a quantity"};
  }
  return {"number", rises || key_digits >= kKeyDigits ? "an identifier" : ""};
}

}  // namespace outskirts::tables
