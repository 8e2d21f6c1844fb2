#include "outskirts/tables/notation.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::tables {
namespace {

using Votes = std::array<std::size_t, 2>;

// Strays are one cell and this share more, and are outnumbered by this factor.
constexpr double kStrayShare = 0.02, kStrayFactor = 4;
// Fewer cells than this cannot outweigh what a model has learnt from its training table.
constexpr std::size_t kFewestToOverrule = 3;

// A cell that is a stray in its own column says nothing about the others.
Votes table_votes(std::span<const Evidence> columns) {
  Votes all{};
  for (const Evidence& column : columns) {
    if (are_stray(column.votes[0] + column.votes[1], column.size)) continue;
    all = {all[0] + column.votes[0], all[1] + column.votes[1]};
  }
  return all;
}

bool has_weight(const Votes& votes, const Evidence& column) {
  const std::size_t most = std::max(votes[0], votes[1]);
  return most > 0 && !are_stray(most, column.doubtful);
}

}  // namespace

bool are_stray(std::size_t count, std::size_t others) {
  return count <= 1 + kStrayShare * others && kStrayFactor * count < others;
}

std::vector<Choice> choose_readings(std::span<const Evidence> columns, bool has_usual) {
  const Votes all = table_votes(columns);
  std::vector<Choice> choices;
  for (const Evidence& column : columns) {
    const Votes& own = column.votes;
    const Votes& votes = has_weight(own, column) || !has_weight(all, column) ? own : all;
    const bool is_clear = has_weight(votes, column);
    Choice& choice = choices.emplace_back();
    if (is_clear || (!has_usual && votes != Votes{})) choice.second = votes[1] > votes[0];
    choice.is_doubtful = column.doubtful > 0 && (!is_clear || own[!*choice.second] > 0);
  }
  return choices;
}

std::vector<Choice> confirm_readings(std::span<const Evidence> columns,
                                     const std::vector<bool>& learnt) {
  require(learnt.size() == columns.size(), "Give each column its reading.");
  const Votes all = table_votes(columns);
  std::vector<Choice> choices;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::size_t against = all[!learnt[i]];
    const bool is_contradicted = against > all[learnt[i]];
    const bool is_plain = is_contradicted && against >= kFewestToOverrule &&
                          has_weight(all, columns[i]) &&
                          columns[i].votes[learnt[i]] <= columns[i].votes[!learnt[i]];
    choices.push_back({learnt[i] != is_plain, is_contradicted && columns[i].doubtful > 0});
  }
  return choices;
}

double usual_size(ValueSpan numbers) {
  Values sizes;
  for (double number : numbers) {
    if (number != 0 && std::abs(number) < kMaxMagnitude) sizes.push_back(std::abs(number));
  }
  return quantile(std::move(sizes), 0.5);
}

std::optional<double> percent_factor(ValueSpan numbers, double size, double farthest) {
  const double ratio = usual_size(numbers) / size, factor = ratio > 10 ? 0.01 : 1;
  const bool is_near = ratio > 0 && std::max(ratio * factor, 1 / (ratio * factor)) <= farthest;
  return is_near ? std::optional(factor) : std::nullopt;
}

}  // namespace outskirts::tables
