#include "outskirts/migrations/version_1/hybrid.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"

// The numbers here are part of the format: any change would change a saved model's scores.
namespace outskirts::version_1 {
namespace {

struct Part {
  const char* name;
  bool has_floor;
};

constexpr Part kParts[] = {
    {"isolation", false},         {"distance", false},  {"mahalanobis", false},
    {"small_trees", true},        {"deep_trees", true}, {"discriminant", true},
    {"relevant_distance", false}, {"svdd", true},       {"novelty_lift", false}};
constexpr std::size_t kUnsupervised = 3, kAllMembers = 8, kBlockRows = 512;

double floored(double score, double floor) {
  const double gap = 1.5 * std::abs(score - floor);
  return std::max(score, floor) + (gap > 30 ? 0 : std::log(1 + std::exp(-gap)) / 1.5);
}

double damped(double score) { return score > 8 ? 8 * std::sqrt(std::sqrt(score / 8)) : score; }

double sum_of_first(const MemberScores& parts, std::size_t count, std::size_t row) {
  double total = 0;
  for (std::size_t m = 0; m < count; ++m) total += parts[m][row];
  return total;
}

}  // namespace

void Hybrid::restore() const {
  const std::size_t count = supervised_.empty() ? kUnsupervised : kAllMembers;
  require(supervised_.size() <= 1 && centres_.size() == count && spreads_.size() == count &&
              floors_.size() == count && weights_.size() == count,
          "The detector's members disagree in number.");
}

double Hybrid::lift(double blend, double unusualness) const {
  if (!(unusual_tail_.height > 1e-9)) return 0;
  const double excess =
      within_max_magnitude((unusualness - unusual_tail_.start) / unusual_tail_.height);
  const double rise = excess > 0 ? 0.6 * std::asinh(excess) : 10 * excess;
  return std::max(blend_tail_.start + blend_tail_.height * rise - blend, 0.0);
}

MemberScores Hybrid::parts_of(RowsView rows, Context& context) const {
  const Views views = viewer_.look_at(rows, context);
  MemberScores parts = unsupervised_.score(views, context);
  for (const SupervisedMembers& members : supervised_) {
    std::ranges::move(members.score(views, context), std::back_inserter(parts));
  }
  for (std::size_t m = 0; m < parts.size(); ++m) {
    for (double& score : parts[m]) {
      score = within_max_magnitude((score - centres_[m]) / spreads_[m]);
      score = weights_[m] * (kParts[m].has_floor ? floored(score, floors_[m]) : damped(score));
    }
  }
  if (supervised_.empty()) return parts;
  parts.emplace_back(rows.rows);
  for (std::size_t row = 0; row < rows.rows; ++row) {
    parts.back()[row] =
        lift(sum_of_first(parts, kAllMembers, row), sum_of_first(parts, kUnsupervised, row));
  }
  return parts;
}

std::vector<std::pair<std::string, Values>> Hybrid::contributions(RowsView rows,
                                                                  Context& context) const {
  std::vector<std::pair<std::string, Values>> named;
  for (std::size_t m = 0; m < weights_.size() + supervised_.size(); ++m) {
    named.emplace_back(kParts[m].name, rows.rows);
  }
  parallel_for(rows.rows, kBlockRows, context, [&](std::size_t begin, std::size_t end) {
    const MemberScores parts = parts_of(rows.slice(begin, end), context);
    for (std::size_t m = 0; m < parts.size(); ++m)
      std::ranges::copy(parts[m], &named[m].second[begin]);
  });
  return named;
}

Values Hybrid::score_rows(RowsView rows, Context& context) const {
  Values scores(rows.rows);
  Progress progress(context, "scoring", rows.rows);
  parallel_for(rows.rows, kBlockRows, context, [&](std::size_t begin, std::size_t end) {
    const MemberScores parts = parts_of(rows.slice(begin, end), context);
    for (std::size_t i = 0; i < end - begin; ++i)
      scores[begin + i] = sum_of_first(parts, parts.size(), i);
    progress.advance(end - begin);
  });
  return scores;
}

}  // namespace outskirts::version_1
