#include "outskirts/tables/census.hpp"

#include <map>

#include "outskirts/base/errors.hpp"
#include "outskirts/cells/cursor.hpp"
#include "outskirts/cells/dates.hpp"
#include "outskirts/cells/numbers.hpp"
#include "outskirts/cells/times.hpp"

namespace outskirts::tables {
namespace {

constexpr std::size_t kMostCells = 1 << 20;
// The share of a column's cells that must be numbers; and dates or times.
constexpr double kNumberShare = 0.9, kDateShare = 0.75;
// From this share of dates, bare numbers count as dates too: a spreadsheet may have made them.
constexpr double kSomeDates = 0.25;
// The share of the different numbers that may be strays, in a column of codes.
constexpr double kStrayShare = 0.02;

struct Read {
  const CountedCell& cell;
  std::optional<cells::WrittenNumber> number;
  bool is_clock, is_duration;
};

std::vector<Read> read_all(std::span<const CountedCell> counted) {
  std::vector<Read> reads;
  std::size_t exact = 0;
  for (const CountedCell& cell : counted) {
    auto number = cells::parse_number(cell.text);
    if (number && !number->value_preferring('.')) number.reset();
    exact += number && !number->censored;
    reads.push_back({cell, number, cells::parse_clock(cell.text).has_value(),
                     cells::parse_duration(cell.text).has_value()});
  }
  // With no number between them, "<=50K" and ">50K" are categories.
  for (Read& read : reads) {
    if (exact < 2 && read.number && read.number->censored) read.number.reset();
  }
  return reads;
}

// "7:30:00" is a time of day, unless other cells of its column can only be durations.
std::string commonest_unit(const std::vector<Read>& reads) {
  std::map<std::string_view, std::size_t> units{{"", 0}};
  std::size_t clocks = 0, durations = 0;
  for (const Read& read : reads) {
    if (read.number) units[read.number->unit] += read.cell.count;
    clocks += read.is_clock * read.cell.count;
    durations += read.is_duration * read.cell.count;
  }
  if (durations > clocks) units["s"] += durations;
  return std::string(
      std::ranges::max_element(units, {}, [](auto& unit) { return unit.second; })->first);
}

void weigh(Evidence& evidence, const CountedCell& cell, std::optional<double> first,
           std::optional<double> second) {
  if (!first || !second) {
    evidence.votes[!first] += cell.count;
  } else if (*first != *second) {
    evidence.doubtful += cell.count;
    if (evidence.example.empty()) evidence.example = cell.text;
  }
}

}  // namespace

Census::Census(std::span<const CountedCell> counted) {
  for (const CountedCell& cell : counted) size += std::min(cell.count, kMostCells + 1);
  require(size <= kMostCells, "A census is of a sample.");
  decimal.size = order.size = size;
  const std::vector<Read> reads = read_all(counted);
  unit = commonest_unit(reads);
  const cells::NumberFormat format({.unit = unit});
  std::size_t clocks = 0, different = 0, marked = 0, with_zero = 0;
  std::map<std::size_t, std::size_t> widths;
  for (const auto& [cell, number, is_clock, is_duration] : reads) {
    clocks += is_clock * cell.count;
    if (const auto [day_first, month_first] = cells::parse_date(cell.text);
        day_first || month_first) {
      weigh(order, cell, day_first, month_first);
      dates.insert(dates.end(), cell.count, day_first ? *day_first : *month_first);
    }
    if (number && (number->unit.empty() || number->unit == "%")) {
      Values& values = number->unit.empty() ? bare : percents;
      values.insert(values.end(), cell.count, *number->value_preferring('.'));
    }
    if (!(number || is_duration) || format.read(cell.text) == cells::kUnreadable) continue;
    if (number && !cell.is_typed) weigh(decimal, cell, number->value('.'), number->value(','));
    numbers += cell.count;
    ++different;
    std::string_view digits = cell.text;
    if (digits.ends_with(".0")) digits.remove_suffix(2);
    marked += !std::ranges::all_of(digits, cells::is_digit);
    with_zero += digits.starts_with('0');
    ++widths[digits.size()];
  }

  const double strays = kStrayShare * different;
  is_digits = marked <= strays;
  is_padded = is_digits && with_zero > strays && std::ranges::any_of(widths, [&](auto& width) {
                return width.first > 2 && different - width.second <= strays;
              });
  // One slip among a few numbers is allowed, and so is a word such as "pending" among many.
  const std::size_t words = counted.size() - different;
  const bool has_numbers =
      numbers >= std::min(kNumberShare * size, size - 1.5) || different >= 10 * words;
  const double dated = dates.size() + (dates.size() >= kSomeDates * size ? bare.size() : 0);
  if (different > words && has_numbers) {
    role = "number";
  } else if (size > 0 && std::max<double>(dated, clocks) >= kDateShare * size) {
    role = dated >= clocks ? "date" : "time";
  }
}

}  // namespace outskirts::tables
