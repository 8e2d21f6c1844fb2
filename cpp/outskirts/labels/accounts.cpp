#include "outskirts/labels/accounts.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "outskirts/base/linear_algebra.hpp"
#include "outskirts/base/polyline.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::labels {
namespace {

enum Parameter {
  kMiddle,
  kLogSlope,
  kLevel,
  kLogLowerBend,
  kLogUpperBend,
  kRecall,
  kWrong,
  kCount
};
using Point = std::array<double, kCount>;
using Prior = std::array<Belief, kCount>;

// Log odds that stand for "always" and "never".
constexpr Belief kAlways{7, 0.5}, kNever{-7, 0.5};
constexpr int kMostSteps = 40, kMostHalvings = 8, kDraws = 16;
constexpr double kSettled = 0.003;  // a smaller gain in log density ends the search
constexpr double kLeastWeight = 1e-3;
constexpr double kTolerance = 2;  // a draw that is this much less likely than expected weighs half

class Curve {
 public:
  Curve(const Point& point, double flagged_share)
      : point_(point),
        slope_(std::exp(point[kLogSlope])),
        bends_{std::exp(point[kLogLowerBend]), std::exp(point[kLogUpperBend])},
        recall_(logistic(point[kRecall])),
        wrong_(logistic(point[kWrong])),
        if_normal_(flagged_share * wrong_) {}

  double if_normal() const { return if_normal_; }
  double if_outlier() const { return flag_rate(1); }
  double flag_rate(double outliers) const {
    return std::clamp(if_normal_ + (1 - if_normal_) * recall_ * outliers, 1e-12, 1 - 1e-12);
  }
  double outlier_share(double position) const { return logistic(point_[kLevel] + rise(position)); }

  // The outliers' share, and its derivatives.
  std::pair<double, Point> outliers_at(double position) const {
    const bool is_upper = position > point_[kMiddle];
    const double straight = slope_ * (position - point_[kMiddle]), bent = rise(position);
    const double flattening = 1 / std::sqrt(1 + square(straight / bends_[is_upper]));
    const double outliers = logistic(point_[kLevel] + bent), by_level = outliers * (1 - outliers);
    Point by{};
    by[kMiddle] = -by_level * flattening * slope_;
    by[kLogSlope] = by_level * flattening * straight;
    by[kLevel] = by_level;
    by[kLogLowerBend + is_upper] = by_level * (bent - flattening * straight);
    return {outliers, by};
  }
  // The flag rate's derivatives, from those.
  Point flag_rate_by(double outliers, Point by) const {
    const double lift = (1 - if_normal_) * recall_;
    for (double& derivative : by) derivative *= lift;
    by[kRecall] = lift * outliers * (1 - recall_);
    by[kWrong] = (1 - recall_ * outliers) * if_normal_ * (1 - wrong_);
    return by;
  }

 private:
  double rise(double position) const {
    const double bend = bends_[position > point_[kMiddle]];
    return bend * drawn_in(slope_ * (position - point_[kMiddle]) / bend);
  }

  Point point_;
  double slope_, bends_[2], recall_, wrong_, if_normal_;
};

// The posterior density around a point.
struct Local {
  Point point;
  double log_density = 0;
  Point gradient{};
  Matrix information{kCount, kCount};

  // For a term of the density whose argument has the derivatives `by`.
  void add(double pull, double precision, const Point& by) {
    for (int i = 0; i < kCount; ++i) {
      gradient[i] += pull * by[i];
      for (int j = 0; j < kCount; ++j) information[i][j] += precision * by[i] * by[j];
    }
  }
};

class Posterior {
 public:
  Posterior(const Knots& knots, Counts counts, const AuditOptions& options)
      : flagged_share(sum(counts.flagged) / (sum(counts.flagged) + sum(counts.others))),
        knots_(knots),
        counts_(std::move(counts)),
        most_outliers_(std::max(options.most_outliers.mean, counts_.all_flagged)),
        stiffness_(1 / square(options.most_outliers.deviation)) {
    for (std::size_t k = 0; k < knots.size(); ++k) {
      double &flagged = counts_.flagged[k], &others = counts_.others[k];
      if (flagged + others == 0) continue;
      const double dispersion = 1 + square(options.misfit) * flagged * others / (flagged + others);
      flagged /= dispersion;
      others /= dispersion;
    }
  }

  // By Fisher scoring.
  Local mode(const Prior& prior, const Point& start, Context& context) const {
    Local best = around(start, prior);
    for (int step = 0; step < kMostSteps; ++step) {
      const Matrix root = inverse_cholesky(best.information, context);
      Point whitened;
      for (int i = 0; i < kCount; ++i) whitened[i] = dot(root[i], best.gradient.data(), kCount);
      const double squared = dot(whitened.data(), whitened.data(), kCount);
      if (squared / 2 < kSettled) break;
      Point move = moved({}, root, whitened, 1);
      double length = 1 / std::max(1.0, std::abs(std::ranges::max(move, {}, square)));
      Local next = around(moved(best.point, root, whitened, length), prior);
      for (int i = 0; i < kMostHalvings && !(next.log_density > best.log_density); ++i) {
        next = around(moved(best.point, root, whitened, length /= 3), prior);
      }
      if (!(next.log_density > best.log_density)) break;
      const bool is_settled = next.log_density - best.log_density < kSettled;
      best = std::move(next);
      if (is_settled) break;
    }
    return best;
  }

  static Point moved(Point point, const Matrix& root, const Point& whitened, double length) {
    for (int i = 0; i < kCount; ++i) {
      for (int j = 0; j <= i; ++j) point[j] += length * whitened[i] * root[i][j];
    }
    return point;
  }

  const double flagged_share;

  Local around(const Point& point, const Prior& prior) const {
    Local local{point};
    for (int i = 0; i < kCount; ++i) {
      const double gap = (point[i] - prior[i].mean) / prior[i].deviation;
      local.log_density -= square(gap) / 2;
      local.gradient[i] = -gap / prior[i].deviation;
      local.information[i][i] = 1 / square(prior[i].deviation);
    }
    const Curve curve(point, flagged_share);
    double excess = -most_outliers_;
    Point excess_by{};
    for (std::size_t k = 0; k < knots_.size(); ++k) {
      if (counts_.shares[k] == 0) continue;
      const auto [outliers, by] = curve.outliers_at(knots_[k]);
      excess += counts_.shares[k] * outliers;
      for (int i = 0; i < kCount; ++i) excess_by[i] += counts_.shares[k] * by[i];
      const double flagged = counts_.flagged[k], others = counts_.others[k];
      const double rate = curve.flag_rate(outliers);
      if (flagged > 0) local.log_density += flagged * std::log(rate);
      if (others > 0) local.log_density += others * std::log(1 - rate);
      local.add(flagged / rate - others / (1 - rate), (flagged + others) / (rate * (1 - rate)),
                curve.flag_rate_by(outliers, by));
    }
    if (excess > 0) {
      local.log_density -= stiffness_ * square(excess) / 2;
      local.add(-stiffness_ * excess, stiffness_, excess_by);
    }
    return local;
  }

 private:
  const Knots& knots_;
  Counts counts_;
  double most_outliers_, stiffness_;
};

struct Piece {
  Belief belief;
  double weight;
};

// A wide belief as a mixture of narrow ones, on either side of its mean.
std::vector<Piece> pieces_of(Belief wide, int reach) {
  constexpr double kDeviations = 2;  // that the outermost pieces lie from the mean
  const double step = kDeviations * wide.deviation / reach;
  std::vector<Piece> pieces;
  double total = 0;
  for (int i = -reach; i <= reach; ++i) {
    total += pieces
                 .emplace_back(Belief{wide.mean + i * step, step / 2},
                               std::exp(-square(i * step / wide.deviation) / 2))
                 .weight;
  }
  for (Piece& piece : pieces) piece.weight /= total;
  return pieces;
}

struct Faults {
  Belief recall, wrong;
  double weight;
};

// The first is that no label is wrong.
std::vector<Faults> possible_faults(double verdicts, const AuditOptions& options) {
  const Belief &alone = options.recall_of_flags_alone, &among = options.recall_among_verdicts;
  const Belief wide{std::lerp(alone.mean, among.mean, verdicts),
                    std::lerp(alone.deviation, among.deviation, verdicts)};
  const double right =
      std::lerp(options.right_of_flags_alone, options.right_among_verdicts, verdicts);
  std::vector<Piece> wrongs = pieces_of(options.wrong_flags, 1);
  for (Piece& piece : wrongs) piece.weight *= 1 - options.no_wrong_flags;
  wrongs.push_back({kNever, options.no_wrong_flags});
  std::vector<Faults> all{{kAlways, kNever, right}};
  for (const Piece& recall : pieces_of(wide, 2)) {
    for (const Piece& wrong : wrongs) {
      all.push_back({recall.belief, wrong.belief, (1 - right) * recall.weight * wrong.weight});
    }
  }
  return all;
}

struct Fit {
  Prior prior;
  Local mode;
  Matrix root;  // of the covariance
  double log_weight;
  bool finds_no_fault;
};

// Draws from around a fit's mode, whose weights sum to 1. Where a few flags bound the curve on one
// side only, the normal approximation strays past that bound, and such draws weigh less.
std::vector<Account> draws_of(const Fit& fit, const Posterior& posterior, const Knots& knots,
                              double spread, Random random) {
  std::vector<Account> draws;
  Point whitened;
  double total = 0;
  for (int draw = 0; draw < kDraws; ++draw) {
    // In opposite pairs, so that their mean is the mode.
    for (double& value : whitened) value = draw % 2 ? -value : random.normal();
    const Point point = Posterior::moved(fit.mode.point, fit.root, whitened, spread);
    const double fall = fit.mode.log_density - posterior.around(point, fit.prior).log_density;
    const double excess = fall / square(spread) - dot(whitened.data(), whitened.data(), kCount) / 2;
    const Curve curve(point, posterior.flagged_share);
    Values shares(knots.size());
    for (std::size_t k = 0; k < knots.size(); ++k) shares[k] = curve.outlier_share(knots[k]);
    const double weight = 1 / (1 + square(std::max(excess, 0.0) / kTolerance));
    draws.push_back(
        {weight, fit.finds_no_fault, std::move(shares), curve.if_outlier(), curve.if_normal()});
    total += weight;
  }
  for (Account& account : draws) account.weight /= total;
  return draws;
}

}  // namespace

std::vector<Account> accounts_of(const Knots& knots, Counts counts, double verdicts,
                                 const AuditOptions& options, Context& context) {
  const Posterior posterior(knots, std::move(counts), options);
  const std::vector<Faults> all_faults = possible_faults(verdicts, options);
  std::vector<Fit> fits;
  for (const auto& [curve, share] : {std::pair(options.sharp, options.sharp_share),
                                     std::pair(options.soft, 1 - options.sharp_share)}) {
    for (const Faults& faults : all_faults) {
      const Prior prior{curve.middle,         curve.log_slope, curve.level, curve.log_lower_bend,
                        curve.log_upper_bend, faults.recall,   faults.wrong};
      Point start;
      std::ranges::transform(prior, start.begin(), &Belief::mean);
      // A gentle curve, where as many rows lie above as the flags then imply, finds its way.
      const double outliers =
          posterior.flagged_share * logistic(-faults.wrong.mean) / logistic(faults.recall.mean);
      start[kMiddle] = -logit(std::min(outliers, 0.5));
      start[kLogSlope] = std::min(start[kLogSlope], 1.0);
      const Local mode = posterior.mode(prior, start, context);
      Fit& fit = fits.emplace_back(prior, mode, inverse_cholesky(mode.information, context),
                                   mode.log_density + std::log(share * faults.weight),
                                   &faults == &all_faults[0]);
      for (int i = 0; i < kCount; ++i)
        fit.log_weight += std::log(fit.root[i][i] / prior[i].deviation);
    }
  }

  const double best = std::ranges::max(fits, {}, &Fit::log_weight).log_weight;
  std::vector<Account> accounts;
  double total = 0;
  for (std::size_t f = 0; f < fits.size(); ++f) {
    const double weight = std::exp(fits[f].log_weight - best);
    if (weight < kLeastWeight) continue;
    total += weight;
    for (Account& account : draws_of(fits[f], posterior, knots, options.spread, Random(f))) {
      account.weight *= weight;
      accounts.push_back(std::move(account));
    }
  }
  for (Account& account : accounts) account.weight /= total;
  return accounts;
}

}  // namespace outskirts::labels
