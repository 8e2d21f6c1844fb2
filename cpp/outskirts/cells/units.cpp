#include "outskirts/cells/units.hpp"

#include <algorithm>
#include <span>

#include "outskirts/cells/cursor.hpp"

namespace outskirts::cells {
namespace {

struct Unit {
  std::string_view name;
  double size;
};

// In the smallest metric unit, so that metric sizes are exact. A ton and a gallon have two sizes.
constexpr Unit kMasses[] = {{"mg", 1},         {"g", 1e3},           {"kg", 1e6},
                            {"t", 1e9},        {"oz", 28349.523125}, {"lb", 453592.37},
                            {"lbs", 453592.37}};
constexpr Unit kLengths[] = {{"mm", 1},    {"cm", 10},    {"m", 1e3},    {"km", 1e6},
                             {"in", 25.4}, {"ft", 304.8}, {"yd", 914.4}, {"mi", 1609344}};
constexpr Unit kVolumes[] = {{"ml", 1}, {"cl", 10}, {"dl", 100}, {"l", 1e3}, {"m3", 1e6}};

double size_among(std::span<const Unit> units, std::string_view name) {
  const auto found = std::ranges::find_if(
      units, [&](const Unit& unit) { return equal_but_for_case(name, unit.name); });
  return found == units.end() ? 0 : found->size;
}

}  // namespace

std::optional<double> converted(double value, std::string_view from, std::string_view to) {
  using Units = std::span<const Unit>;
  for (const Units units : {Units(kMasses), Units(kLengths), Units(kVolumes)}) {
    const double given = size_among(units, from), wanted = size_among(units, to);
    if (given > 0 && wanted > 0) return value * given / wanted;
  }
  return {};
}

}  // namespace outskirts::cells
