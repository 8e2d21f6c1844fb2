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
  const double cost_of_rate =
      if_even(hits, misses) - sum(hits) * std::log(rate) - sum(misses) * std::log(1 - rate);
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

// Pooled over the groups, whose numbers may have gaps.
double variance_within(const Values& values, const validation::Groups& groups) {
  Values sizes(std::ranges::max(groups) + std::size_t{1}), sums = sizes;
  for (std::size_t row = 0; row < values.size(); ++row) {
    ++sizes[groups[row]];
    sums[groups[row]] += values[row];
  }
  double squares = 0, freedom = 0;
  for (std::size_t row = 0; row < values.size(); ++row) {
    squares += square(values[row] - sums[groups[row]] / sizes[groups[row]]);
    freedom += 1 - 1 / sizes[groups[row]];
  }
  return squares / std::max(freedom, 1.0);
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
  const double flags =
      std::max(if_even(flagged, cleared + blank), if_uneven(flagged, cleared + blank));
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
  const Indices labelled = indices_where(
      rows.labels.size(), [&](Index row) { return rows.labels[row] != Label::kNone; });
  const bool is_review = sum(cleared) > sum(flagged) || signal_of(rows, labelled, {}, options) > 0;
  return is_review ? Labelling::kPickReviewed : Labelling::kFlagsAndChecks;
}

double signal_of(const LabelledRows& rows, IndexSpan compared, ValueSpan evidence,
                 const AuditOptions& options) {
  Values weights = gather(rows.weights, compared);
  const Values ranks = gather(rows.positions.ranks, compared);
  const auto is_flagged = [&](Index i) { return rows.labels[compared[i]] == Label::kFlagged; };
  double count = 0;
  for (Index i = 0; i < compared.size(); ++i) {
    if (!evidence.empty()) weights[i] *= evidence[compared[i]];
    if (is_flagged(i)) count += weights[i];
  }
  const double total = sum(weights), unflagged = 1 - count / total;
  if (!(count > 0 && unflagged > 1e-9)) return -INFINITY;

  // From the top down, with equal ranks together.
  const Indices order = ascending_order(ranks);
  double wilcoxon = 0, savage = 0, berk_jones = 0, depth = 0, found = 0;
  Pacer pacer;
  for (std::size_t i = order.size(); i > 0;) {
    double tied = 0, flags = 0;
    for (const double rank = ranks[order[i - 1]]; i > 0 && ranks[order[i - 1]] == rank; --i) {
      tied += weights[order[i - 1]] / total;
      flags += is_flagged(order[i - 1]) * weights[order[i - 1]] / count;
      pacer.passed(4);
    }
    const double middle = depth + tied / 2;
    depth += tied;
    if (flags == 0) continue;
    wilcoxon += flags * (0.5 - middle);
    savage -= flags * std::log(middle);
    if (const double share = (found += flags) - 0.5 / count; share > depth && share < 1) {
      berk_jones = std::max(berk_jones, share * std::log(share / depth) +
                                            (1 - share) * std::log((1 - share) / (1 - depth)));
    }
  }
  // A mean of exponential scores is made normal as by Wilson and Hilferty (1931).
  const double root = std::sqrt(count / unflagged);
  return std::max({wilcoxon * std::sqrt(12) * root - options.wilcoxon_bar,
                   (std::cbrt(savage) - 1 + 1 / (9 * count)) * 3 * root - options.savage_bar,
                   std::sqrt(2 * berk_jones) * root - options.berk_jones_bar});
}

Values evidence_of_rows(const LabelledRows& rows, const validation::Groups& groups) {
  const auto is_flagged = [&](Index row) { return rows.labels[row] == Label::kFlagged; };
  const std::size_t count = groups.size();
  Values sizes(validation::group_count(groups)), flags = sizes;
  validation::Groups classes(count), cells(count);
  for (Index row = 0; row < count; ++row) {
    ++sizes[groups[row]];
    flags[groups[row]] += classes[row] = is_flagged(row);
    cells[row] = groups[row] + is_flagged(row) * sizes.size();
  }
  double agreement = 0, accompanied = 0;
  for (std::size_t group = 0; group < sizes.size(); ++group) {
    if (sizes[group] < 2) continue;
    agreement += flags[group] * (flags[group] - 1) / (sizes[group] - 1);
    accompanied += flags[group];
  }
  Values evidence(rows.labels.size(), 1.0);
  if (agreement == 0) return evidence;

  // Both are shared by all the groups. A weight that went by a group's own flags would be biased.
  const double rate = std::min(sum(flags) / count, 0.5);
  const double contagion = std::max(agreement / accompanied - rate, 0.0) / (1 - rate);
  const Values& ranks = rows.positions.ranks;
  const double likeness =
      1 - std::min(variance_within(ranks, cells) / (variance_within(ranks, classes) + 1e-12), 1.0);
  for (Index row = 0; row < count; ++row) {
    evidence[row] /= 1 + (sizes[groups[row]] - 1) * contagion * likeness;
  }
  return evidence;
}

}  // namespace outskirts::labels
