#include "outskirts/cells/kinds.hpp"

#include "outskirts/cells/cursor.hpp"
#include "outskirts/cells/dates.hpp"
#include "outskirts/cells/numbers.hpp"
#include "outskirts/cells/times.hpp"

namespace outskirts::cells {

Kind kind_of(std::string_view text) {
  const auto is_text = [text](std::string_view word) { return equal_but_for_case(text, word); };
  if (std::ranges::any_of(kBlankWords, is_text) || std::ranges::any_of(kNoValueWords, is_text)) {
    return Kind::kBlank;
  }
  const std::optional<WrittenNumber> number = parse_number(text);
  if ((number && number->value_preferring('.')) || sign_of_infinity(text) != 0) {
    return Kind::kNumber;
  }
  const auto [day_first, month_first] = parse_date(text);
  const bool is_date = day_first || month_first || parse_clock(text) || parse_duration(text);
  return is_date ? Kind::kDate : Kind::kWord;
}

std::string shape_of(std::string_view text) {
  std::string shape;
  for (char c : text) {
    const bool is_wordy = is_letter(c) || c == '_' || !is_ascii(c);
    const char mark = is_digit(c) ? '9' : is_wordy ? 'a' : c;
    if (!shape.ends_with(mark)) shape.push_back(mark);
  }
  return shape;
}

}  // namespace outskirts::cells
