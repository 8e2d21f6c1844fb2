// Reading a cell's text from left to right. Nothing here depends on the locale.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace outskirts::cells {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_ascii(char c) { return static_cast<unsigned char>(c) < 128; }
inline char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
inline bool is_letter(char c) { return lower(c) >= 'a' && lower(c) <= 'z'; }

inline bool equal_but_for_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower, lower);
}

inline std::string_view trimmed(std::string_view text) {
  const auto is_space = [](char c) { return static_cast<unsigned char>(c) <= ' '; };
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

// Each `take` moves on if it matches, and otherwise stays. Letter case does not count.
struct Cursor {
  std::string_view rest;

  bool done() const { return rest.empty(); }

  bool take(char c) {
    if (done() || lower(rest.front()) != c) return false;
    rest.remove_prefix(1);
    return true;
  }

  bool take(std::string_view word) {
    if (!equal_but_for_case(rest.substr(0, word.size()), word)) return false;
    rest.remove_prefix(word.size());
    return true;
  }

  bool take_any(std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [this](std::string_view word) { return take(word); });
  }

  template <class Predicate>
  std::string_view take_while(Predicate holds, std::size_t most = std::string_view::npos) {
    std::size_t size = 0;
    while (size < std::min(rest.size(), most) && holds(rest[size])) ++size;
    const std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(size);
    return taken;
  }

  // A whole number of `fewest` to `most` digits, at most nine; otherwise -1.
  int take_whole(std::size_t fewest, std::size_t most) {
    const std::string_view before = rest, digits = take_while(is_digit, most);
    int value = 0;
    for (char digit : digits) value = 10 * value + (digit - '0');
    if (digits.size() >= fewest) return value;
    rest = before;
    return -1;
  }
};

}  // namespace outskirts::cells
