#include "outskirts/tables/header.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/cells/cursor.hpp"
#include "outskirts/cells/numbers.hpp"

namespace outskirts::tables {
namespace {

using cells::Kind;
using cells::kind_of;

constexpr std::size_t kLongestPreamble = 50;
// How many rows show what the data looks like.
constexpr std::size_t kBodyRows = 20;

// A header is fuller than a title, and repeats itself less than group names and units do.
std::pair<std::size_t, std::size_t> fullness(const Row& row) {
  std::set<std::string_view> texts(row.begin(), row.end());
  texts.erase("");
  return {filled_cells(row), texts.size()};
}

// The columns of the rows far below, where the preamble cannot reach.
class Body {
 public:
  explicit Body(Rows rows) {
    const std::size_t half = rows.size() > 1 ? (rows.size() + 1) / 2 : 1;
    const Rows body = rows.last(std::min(half, kBodyRows));
    for (const Row& row : body) width_ = std::max(width_, length_of(row));
    for (std::size_t column = 0; column < width_; ++column) {
      if (const Kind kind = usual_kind(body, column); kind != Kind::kWord) valued_[column] = kind;
    }
  }

  std::size_t width() const { return width_; }
  bool has_values() const { return !valued_.empty(); }

  // A word above values, or dates above most of the numbers.
  bool is_named_by(const Row& row) const {
    std::size_t dates = 0;
    for (const auto& [column, usual] : valued_) {
      const Kind own = kind_of(cell_of(row, column));
      if (own == Kind::kWord) return true;
      dates += own == Kind::kDate && usual == Kind::kNumber;
    }
    return dates > 1 && 2 * dates > valued_.size();
  }

  // Told from a first data row with a stray word by having no other kind of cell.
  bool has_units_in(const Row& row) const {
    std::size_t above_values = 0, above_words = 0;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const Kind kind = kind_of(row[column]);
      if (kind == Kind::kNumber || kind == Kind::kDate) return false;
      (valued_.contains(column) ? above_values : above_words) += kind == Kind::kWord;
    }
    return above_words == 0 || above_values > 2;
  }

 private:
  std::size_t width_ = 0;
  std::map<std::size_t, Kind> valued_;
};

// Whether half of a row's words stand again in their columns, as names do not.
bool recurs(const Row& row, Rows below) {
  std::size_t recurring = 0;
  for (std::size_t column = 0; column < row.size(); ++column) {
    recurring += !row[column].empty() && std::ranges::any_of(below, [&](const Row& other) {
      return cells::equal_but_for_case(cell_of(other, column), row[column]);
    });
  }
  return 2 * recurring >= filled_cells(row);
}

using Numbers = std::map<std::size_t, double>;  // by column

Numbers numbers_in(const Row& row) {
  Numbers numbers;
  for (std::size_t column = 0; column < row.size(); ++column) {
    const auto written = cells::parse_number(row[column]);
    if (const auto value = written ? written->value_preferring('.') : std::nullopt) {
      numbers[column] = *value;
    }
  }
  return numbers;
}

enum Order { kNone, kMonotonic, kEvenSteps };

Order order_of(const Numbers& numbers) {
  if (numbers.size() < 3) return kNone;
  Values steps;
  for (auto at = numbers.begin(); std::next(at) != numbers.end(); ++at) {
    steps.push_back(std::next(at)->second - at->second);
  }
  const auto [least, most] = std::ranges::minmax(steps);
  if (least <= 0 && most >= 0) return kNone;
  return most - least <= 1e-9 * std::abs(most) ? kEvenSteps : kMonotonic;
}

// Outside the range of its column, or a whole number above fractions.
bool is_unlike(double value, std::size_t column, const std::vector<Numbers>& body) {
  Values others;
  for (const Numbers& row : body) {
    if (row.contains(column)) others.push_back(row.at(column));
  }
  if (others.empty()) return false;
  const auto is_whole = [](double number) { return number == std::floor(number); };
  const auto wholes = static_cast<std::size_t>(std::ranges::count_if(others, is_whole));
  const auto [low, high] = std::ranges::minmax(others);
  return value < low || value > high || (is_whole(value) && 4 * wholes < others.size());
}

// As "sample" is above "s1" and "s2".
bool has_odd_word(const Row& row, Rows below) {
  for (std::size_t column = 0; column < row.size() && below.size() >= 5; ++column) {
    const auto is_alike = [&](const Row& other) {
      return cells::shape_of(cell_of(other, column)) == cells::shape_of(row[column]);
    };
    if (kind_of(row[column]) == Kind::kWord && std::ranges::none_of(below, is_alike)) return true;
  }
  return false;
}

// Years, wavelengths or a frame's 0, 1, 2: numbers in order, and unlike those below them. A first
// data row may be an outlier too, so to be unlike the rest is not enough.
bool numbers_are_names(const Row& row, Rows below) {
  const Numbers own = numbers_in(row);
  if (own.size() < 2) return false;
  const Order order = order_of(own);
  const double first = own.begin()->second, last = own.rbegin()->second;
  if (order == kEvenSteps && last - first + 1 == own.size()) {
    if (first >= 1900 && first < 2100) return true;
    if (first == 0 && own.size() + 1 >= filled_cells(row)) return true;
  }
  std::vector<Numbers> body;
  Values orders;
  for (const Row& other : below.first(std::min(below.size(), kBodyRows))) {
    orders.push_back(order_of(body.emplace_back(numbers_in(other))));
  }
  const auto unlike = std::ranges::count_if(
      own, [&](const auto& cell) { return is_unlike(cell.second, cell.first, body); });
  const bool is_in_order = static_cast<double>(order) > quantile(orders, 0.5) &&
                           (order == kEvenSteps || own.size() >= 5);
  return unlike > 0.75 * own.size() && (is_in_order || has_odd_word(row, below));
}

}  // namespace

Header find_header(Rows rows, const HeaderOptions& options) {
  require(!rows.empty() && options.is_expected.size() == rows.size(),
          "Say of each row if it is expected.");
  if (options.has_header == false) return {};
  const Body body(rows);
  const auto is_preamble = [&](const Row& row) {
    return filled_cells(row) <= std::min<std::size_t>(2, body.width() / 2) || body.is_named_by(row);
  };
  std::size_t lead = 0;
  while (lead < std::min(rows.size() - 1, kLongestPreamble) && is_preamble(rows[lead])) ++lead;

  Indices named = indices_where(lead + 1, [&](Index row) { return options.is_expected[row]; });
  if (named.empty()) {
    named = indices_where(lead, [&](Index row) {
      return body.is_named_by(rows[row]) && (filled_cells(rows[row]) > 1 || body.width() <= 2);
    });
  }
  if (!named.empty()) {
    const std::size_t best =
        std::ranges::max(named, {}, [&](Index row) { return fullness(rows[row]); });
    return {best, best + 1 + (best + 1 < lead && body.has_units_in(rows[best + 1]))};
  }
  const Rows below = rows.subspan(lead + 1);
  if (options.has_header || (!body.has_values() && !recurs(rows[lead], below)))
    return {lead, lead + 1};
  if (body.has_values() && numbers_are_names(rows[lead], below)) return {lead, lead + 1, true};
  std::size_t first = 0;
  while (first < lead && length_of(rows[first]) <= 1) ++first;
  return {std::nullopt, first};
}

}  // namespace outskirts::tables
