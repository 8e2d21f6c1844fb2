#include "outskirts/likelihood/label_noise.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::likelihood {
namespace {

constexpr std::size_t kBins = 48;
constexpr std::size_t kMidpoints = 32;
constexpr double kSlopes[] = {1.5, 2, 3, 4, 6, 9, 14};
constexpr double kHighestMidpoint = 8;
constexpr int kEmSteps = 30;
// The prior odds that a table with flags holds no outlier at all.
constexpr double kOddsOfNoOutliers = 0.5;
// For the normal weights only: the prior odds that flags fall at random, and the most outliers
// taken to be missed for each flag on similar rows.
constexpr double kOddsOfRandomFlags = 3;
constexpr double kMostMissedPerFlag = 10;

// Counts of a rate's two outcomes; as a prior, a beta distribution's parameters.
struct Tally {
  double hits = 0, misses = 0;

  double rate(Tally prior) const {
    return (hits + prior.hits) / (hits + misses + prior.hits + prior.misses);
  }
  double log_likelihood(double rate) const {
    return hits * std::log(rate) + misses * std::log1p(-rate);
  }
  double log_evidence(Tally prior) const {
    return log_beta(hits + prior.hits, misses + prior.misses) - log_beta(prior.hits, prior.misses);
  }

  // By Stirling's series: std::lgamma writes to a global, so threads cannot share it.
  static double log_beta(double x, double y) {
    const auto log_gamma = [](double z) {
      const double w = z + 2;
      return (w - 0.5) * std::log(w) - w + 1 / (12 * w) - std::log(z * (z + 1));
    };
    return log_gamma(x) + log_gamma(y) - log_gamma(x + y);
  }
};

constexpr Tally kFalseFlagPrior{0.5, 0.5};
constexpr Tally kRecallPrior{0.5, 1.5};  // most outliers go unflagged

// Scores in units of the bulk's spread, taken from its lower half, with the tail drawn in.
Values positions_of(ValueSpan scores, const Indices& counted, Context& context) {
  Values sample;
  for (Index i : Random(0).sample(counted.size(), 100'000)) sample.push_back(scores[counted[i]]);
  const double median = quantile(sample, 0.5);
  double spread =
      std::max(2 * (median - quantile(sample, 0.1)), 0.02 * (quantile(sample, 0.99) - median));
  if (!(spread > 0)) spread = 0.02 * (quantile(sample, 1) - median);
  if (!(spread > 0)) spread = 1;
  Values positions(scores.size());
  parallel_for(scores.size(), block_for(20), context, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      positions[row] = std::asinh(within_max_magnitude((scores[row] - median) / spread));
    }
  });
  return positions;
}

// Rows are shared between the two knots around them, so results vary smoothly with the scores.
class Knots {
 public:
  explicit Knots(ValueSpan positions) {
    const auto [lowest, highest] = std::minmax_element(positions.begin(), positions.end());
    low_ = *lowest;
    high_ = std::max(*highest, low_ + 1e-9);
    step_ = (std::clamp(kHighestMidpoint + 1, low_ + 1e-9, high_) - low_) / (kBins - 1);
  }

  // The last knot is at the highest score, however far out that is.
  double at(std::size_t knot) const { return knot < kBins ? low_ + step_ * knot : high_ + step_; }
  void add(double position, double weight, Values& counts) const {
    const auto [knot, part] = locate(position);
    counts[knot] += weight * (1 - part);
    counts[knot + 1] += weight * part;
  }
  double interpolate(double position, const Values& values) const {
    const auto [knot, part] = locate(position);
    return values[knot] + part * (values[knot + 1] - values[knot]);
  }
  static Values zeros() { return Values(kBins + 1); }

 private:
  std::pair<std::size_t, double> locate(double position) const {
    const auto knot =
        static_cast<std::size_t>(std::clamp((position - low_) / step_, 0.0, kBins - 1.0));
    return {knot, std::clamp((position - at(knot)) / (at(knot + 1) - at(knot)), 0.0, 1.0)};
  }

  double low_, high_, step_;
};

// The probability of being an outlier, at each knot.
struct Curves {
  Values prior = Knots::zeros(), if_flagged = prior, if_not = prior;
  Values true_flag_rate = prior;
  double log_evidence = 0;
};

double updated(double probability, double if_outlier, double if_normal) {
  const double joint = probability * if_outlier;
  return joint / (joint + (1 - probability) * if_normal);
}

Curves fit_rates(Values prior, const Values& flagged, const Values& others) {
  Curves curves{std::move(prior)};
  double a = Tally{sum(flagged), sum(others)}.rate(kFalseFlagPrior) / 2, b = 0.5;
  Tally outliers, normals;
  for (int step = 0; step < kEmSteps; ++step) {
    for (std::size_t k = 0; k <= kBins; ++k) {
      curves.if_flagged[k] = updated(curves.prior[k], b, a);
      curves.if_not[k] = updated(curves.prior[k], 1 - b, 1 - a);
    }
    outliers = {dot(curves.if_flagged.data(), flagged.data(), kBins + 1),
                dot(curves.if_not.data(), others.data(), kBins + 1)};
    normals = {std::max(sum(flagged) - outliers.hits, 0.0),
               std::max(sum(others) - outliers.misses, 0.0)};
    a = normals.rate(kFalseFlagPrior);
    // A flag is never evidence of being normal.
    b = std::max(outliers.rate(kRecallPrior), a);
  }
  curves.log_evidence = outliers.log_evidence(kRecallPrior) - outliers.log_likelihood(b) +
                        normals.log_evidence(kFalseFlagPrior) - normals.log_likelihood(a);
  for (std::size_t k = 0; k <= kBins; ++k) {
    curves.true_flag_rate[k] = (b - a) * curves.prior[k];
    curves.log_evidence +=
        Tally{flagged[k], others[k]}.log_likelihood(a + curves.true_flag_rate[k]);
  }
  return curves;
}

Curves average_curves(const Knots& knots, const Values& flagged, const Values& others) {
  const double top = std::clamp(knots.at(kBins) + 0.2, 3.0, kHighestMidpoint);
  std::vector<Curves> all;
  double best = -INFINITY;
  for (double slope : kSlopes) {
    for (std::size_t i = 0; i < kMidpoints; ++i) {
      Values prior = Knots::zeros();
      for (std::size_t k = 0; k <= kBins; ++k) {
        prior[k] = 1 / (1 + std::exp(slope * (top * i / (kMidpoints - 1) - knots.at(k))));
      }
      best = std::max(best, all.emplace_back(fit_rates(prior, flagged, others)).log_evidence);
    }
  }
  double total = 0;
  for (const Curves& curves : all) total += std::exp(curves.log_evidence - best);
  Curves average{.log_evidence = best + std::log(total / all.size())};
  for (const Curves& curves : all) {
    const double weight = std::exp(curves.log_evidence - best) / total;
    for (Values Curves::* curve :
         {&Curves::prior, &Curves::if_flagged, &Curves::if_not, &Curves::true_flag_rate}) {
      for (std::size_t k = 0; k <= kBins; ++k) (average.*curve)[k] += weight * (curves.*curve)[k];
    }
  }
  return average;
}

// Among unflagged rows, the chance of being called normal for an outlier and for a normal row.
std::pair<double, double> clearing_rates(const Values& if_not, const Values& cleared,
                                         const Values& others) {
  const double overall = Tally{sum(cleared), sum(others) - sum(cleared)}.rate({0.5, 0.5});
  const Tally prior{4 * overall, 4 * (1 - overall)};
  double if_outlier = overall, if_normal = overall;
  for (int step = 0; step < kEmSteps; ++step) {
    Tally outliers;
    for (std::size_t k = 0; k <= kBins; ++k) {
      outliers.hits += cleared[k] * updated(if_not[k], if_outlier, if_normal);
      outliers.misses +=
          (others[k] - cleared[k]) * updated(if_not[k], 1 - if_outlier, 1 - if_normal);
    }
    const Tally normals{sum(cleared) - outliers.hits, sum(others) - sum(cleared) - outliers.misses};
    if_normal = normals.rate(prior);
    if_outlier = std::min(outliers.rate(prior), if_normal);
  }
  return {if_outlier, if_normal};
}

}  // namespace

LabelAudit audit_labels(ValueSpan scores, IndexSpan flagged, IndexSpan called_normal,
                        ValueSpan weights, Context& context) {
  require(!scores.empty(), "The audit needs at least 1 row.");
  require_finite(scores, "The scores");
  require_rows_exist(flagged, scores.size());
  require_rows_exist(called_normal, scores.size());
  require(weights.empty() || weights.size() == scores.size(), "Give one weight per score.");
  require_finite(weights, "The weights");
  enum Label : char { kNone, kNormal, kFlagged };
  std::vector<Label> labels(scores.size(), kNone);
  for (Index row : called_normal) labels[row] = kNormal;
  for (Index row : flagged) labels[row] = kFlagged;

  const Indices counted =
      indices_where(scores.size(), [&](Index row) { return weights.empty() || weights[row] > 0; });
  require(!counted.empty(), "At least one weight must be above 0.");
  // Weights say how the rows compare. They add no evidence.
  const double unit = weights.empty() ? 1 : sum(weights) / counted.size();
  Values positions = positions_of(scores, counted, context);
  const Knots knots(gather(positions, counted));
  Values flags = Knots::zeros(), others = flags, cleared = flags;
  for (Index row : counted) {
    const double weight = weights.empty() ? 1 : weights[row] / unit;
    knots.add(positions[row], weight, labels[row] == kFlagged ? flags : others);
    if (labels[row] == kNormal) knots.add(positions[row], weight, cleared);
  }
  context.poll();
  const Curves curves = average_curves(knots, flags, others);
  Values by_label[] = {curves.if_not, curves.if_not, curves.if_flagged};
  if (!called_normal.empty() && called_normal.size() + flagged.size() < scores.size()) {
    const auto [if_outlier, if_normal] = clearing_rates(curves.if_not, cleared, others);
    for (double& p : by_label[kNormal]) p = updated(p, if_outlier, if_normal);
    for (double& p : by_label[kNone]) p = updated(p, 1 - if_outlier, 1 - if_normal);
  }

  // How much better flags that fall at random explain the labels.
  const double at_random =
      std::exp(Tally{sum(flags), sum(others)}.log_evidence(kFalseFlagPrior) - curves.log_evidence);
  const double trust = flagged.empty() ? 0 : 1 / (1 + kOddsOfRandomFlags * at_random);
  const double any_outliers =
      flagged.empty() ? 1 : 1 / (1 + kOddsOfNoOutliers * std::min(at_random, 1e3));

  LabelAudit audit{std::move(positions), Values(scores.size()), Values(scores.size())};
  parallel_for(scores.size(), block_for(20), context, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      const double position = audit.prior[row];
      audit.posterior[row] =
          any_outliers * std::min(knots.interpolate(position, by_label[labels[row]]), 1.0);
      audit.prior[row] = any_outliers * std::min(knots.interpolate(position, curves.prior), 1.0);
      const double rate = knots.interpolate(position, curves.true_flag_rate);
      const double missed = std::min(audit.posterior[row], kMostMissedPerFlag * rate / (1 - rate));
      audit.normal_weights[row] = 1 - trust * missed;
    }
  });
  return audit;
}

}  // namespace outskirts::likelihood
