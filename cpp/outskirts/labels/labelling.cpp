#include "outskirts/labels/labelling.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "outskirts/base/statistics.hpp"

namespace outskirts::labels {
namespace {

// The ranks at which one band ends and the next begins. Reviews and outliers crowd at the top.
constexpr double kBorders[] = {0.1, 0.3, 0.55, 0.75, 0.87, 0.94, 0.97, 0.99};
using Bands = std::array<double, std::size(kBorders) + 1>;

Bands operator+(Bands these, const Bands& those) {
  for (std::size_t band = 0; band < these.size(); ++band) these[band] += those[band];
  return these;
}

// By Stirling's series: std::lgamma writes to a global, so threads cannot share it.
double log_beta(double x, double y) {
  const auto log_gamma = [](double z) {
    const double w = z + 2;
    return (w - 0.5) * std::log(w) - w + 1 / (12 * w) - std::log(z * (z + 1));
  };
  return log_gamma(x) + log_gamma(y) - log_gamma(x + y);
}

// The log evidence for one rate of hits throughout.
double if_even(const Bands& hits, const Bands& misses) {
  return log_beta(sum(hits) + 0.5, sum(misses) + 0.5) - log_beta(0.5, 0.5);
}

// The same for a rate that varies: each band's is drawn around that one, closely or loosely.
double if_uneven(const Bands& hits, const Bands& misses) {
  const double rate = (sum(hits) + 0.5) / (sum(hits) + sum(misses) + 1);
  const double cost_of_rate = if_even(hits, misses) - sum(hits) * std::log(rate) -
                              sum(misses) * std::log(1 - rate);
  double best = -INFINITY;
  for (const double closeness : {0.3, 1.0, 4.0}) {
    const double a = closeness / (1 - rate), b = closeness / rate;
    double evidence = cost_of_rate;
    for (std::size_t band = 0; band < hits.size(); ++band) {
      evidence += log_beta(hits[band] + a, misses[band] + b) - log_beta(a, b);
    }
    best = std::max(best, evidence);
  }
  return best;
}

}  // namespace

Labelling labelling_of(const LabelledRows& rows, const AuditOptions& options) {
  std::array<Bands, 3> counts{};
  Pacer pacer;
  for (std::size_t row = 0; row < rows.labels.size(); ++row, pacer.passed(8)) {
    const auto band = std::ranges::lower_bound(kBorders, rows.positions.ranks[row]) - kBorders;
    counts[static_cast<int>(rows.labels[row])][band] += rows.weights[row];
  }
  const auto& [blank, cleared, flagged] = counts;
  if (sum(blank) == 0 || sum(cleared) == 0) return Labelling::kFlagsAlone;

  const double verdicts = std::max(if_even(flagged, cleared), if_uneven(flagged, cleared));
  const double flags = std::max(if_even(flagged, cleared + blank), if_uneven(flagged, cleared + blank));
  const double sampled = verdicts + if_even(flagged + cleared, blank);
  const double alone = flags + if_even(cleared, blank);
  const double checked = flags + if_uneven(cleared, blank);
  const double picked = verdicts + if_uneven(flagged + cleared, blank);
  // The last two can explain anything, so they must do clearly better.
  constexpr double kLead = 2;
  if (std::max(sampled, alone) + kLead > std::max(checked, picked)) {
    return sampled > alone ? Labelling::kSampleReviewed : Labelling::kFlagsAlone;
  }
  // A few cleared rows beside many flags are no review that the flags came from, unless the scores
  // tell the two apart.
  const Indices labelled =
      indices_where(rows.labels.size(), [&](Index row) { return rows.labels[row] != Label::kNone; });
  const bool is_review = sum(cleared) > sum(flagged) ||
                         chance_of_ranks(rows, labelled, 1) < options.chance_of_signal;
  return is_review ? Labelling::kPickReviewed : Labelling::kFlagsAndChecks;
}

double chance_of_ranks(const LabelledRows& rows, IndexSpan compared, double evidence) {
  const Values weights = gather(rows.weights, compared);
  const Values ranks = rank_shares(gather(rows.positions.ranks, compared), weights);
  double flags = 0, wilcoxon = 0, savage = 0;
  for (std::size_t i = 0; i < compared.size(); ++i) {
    if (rows.labels[compared[i]] != Label::kFlagged) continue;
    flags += weights[i];
    wilcoxon += weights[i] * (ranks[i] - 0.5);
    savage -= weights[i] * std::log1p(-std::min(ranks[i], 1 - 1e-12));
  }
  const double unflagged = 1 - flags / sum(weights);
  if (!(flags > 0 && unflagged > 1e-9)) return 1;
  const double count = flags * evidence;
  const double by_ranks = wilcoxon / flags * std::sqrt(12 * count / unflagged);
  // A mean of exponential scores, made normal as by Wilson and Hilferty (1931).
  const double by_top =
      (std::cbrt(savage / flags) - 1 + 1 / (9 * count)) * std::sqrt(9 * count / unflagged);
  return normal_tail(std::max(by_ranks, by_top));
}

double evidence_per_flag(const LabelledRows& rows, const validation::Groups& groups) {
  if (groups.empty()) return 1;
  const Indices flagged =
      indices_where(groups.size(), [&](Index row) { return rows.labels[row] == Label::kFlagged; });
  const validation::Groups own = validation::numbered_groups(gather(groups, flagged));
  const Values ranks = gather(rows.positions.ranks, flagged);
  Values sizes(validation::group_count(own)), sums = sizes;
  if (sizes.size() == flagged.size()) return 1;
  for (std::size_t i = 0; i < own.size(); ++i) {
    ++sizes[own[i]];
    sums[own[i]] += ranks[i];
  }
  double within = 0, company = 0;
  for (std::size_t i = 0; i < own.size(); ++i) {
    within += square(ranks[i] - sums[own[i]] / sizes[own[i]]) / (own.size() - sizes.size());
    company += (sizes[own[i]] - 1) / own.size();
  }
  const double likeness = 1 - std::min(within / (square(deviation(ranks)) + 1e-12), 1.0);
  return 1 / (1 + company * likeness);
}

}  // namespace outskirts::labels
