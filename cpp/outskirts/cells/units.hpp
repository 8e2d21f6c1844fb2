// Units of one quantity that a column may mix: of mass, length and volume.
#pragma once

#include <optional>
#include <string_view>

namespace outskirts::cells {

// Nothing, unless both units are known and measure the same thing. Letter case is ignored.
std::optional<double> converted(double value, std::string_view from, std::string_view to);

}  // namespace outskirts::cells
