// What a cell looks like by itself, whatever its column.
#pragma once

#include <string>
#include <string_view>

namespace outskirts::cells {

// In lower case. These are blank in any column.
inline constexpr std::string_view kBlankWords[] = {"",    "n/a",  "#n/a", "null", "nan",
                                                   "nat", "<na>", "?",    "\\n"};
// These can name a category ("None", "NA" for Namibia), but never a number or a date.
inline constexpr std::string_view kNoValueWords[] = {"na",      "n.a.", "none", "nil", "missing",
                                                     "unknown", "-",    "--",   "."};

enum class Kind { kBlank, kNumber, kDate /* or a time */, kWord };

Kind kind_of(std::string_view text);

// "P-1024" and "Q-7" have one shape, and "Page 9 of 9" another.
std::string shape_of(std::string_view text);

}  // namespace outskirts::cells
