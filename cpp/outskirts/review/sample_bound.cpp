#include "outskirts/review/sample_bound.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/matrix.hpp"

namespace outskirts::review {
namespace {

// A `stake` on the outliers being only this `share` of those claimed.
struct Bet {
  double share, stake;
};
constexpr Bet kBets[] = {{0, 0.4}, {0.25, 0.2}, {0.5, 0.2}, {0.75, 0.15}, {0.9, 0.05}};

// If the claim is true the bets are fair, and by Ville's inequality the stakes ever grow k-fold
// with a chance of at most 1 / k. They grow with the claim.
double winnings(std::size_t claimed, std::size_t rows, std::span<const bool> are_finds) {
  double total = 0;
  Pacer pacer;
  for (const Bet bet : kBets) {
    double growth = 0, outliers = claimed, left = rows;
    for (const bool is_find : are_finds) {
      const double chance = outliers / left--;
      growth += std::log(is_find ? bet.share : (1 - bet.share * chance) / (1 - chance));
      outliers -= is_find;
      pacer.passed();
    }
    total += bet.stake * std::exp(growth);
  }
  return total;
}

}  // namespace

std::size_t most_outliers(std::size_t rows, std::span<const bool> are_finds, double confidence) {
  require(are_finds.size() <= rows, "The sample is larger than the table.");
  require(confidence > 0 && confidence < 1, "The confidence must lie between 0 and 1.");
  std::size_t possible = std::ranges::count(are_finds, true);
  std::size_t refuted = possible + (rows - are_finds.size()) + 1;
  while (refuted - possible > 1) {
    const std::size_t claimed = possible + (refuted - possible) / 2;
    (winnings(claimed, rows, are_finds) * (1 - confidence) >= 1 ? refuted : possible) = claimed;
  }
  return possible;
}

}  // namespace outskirts::review
