#include "outskirts/labels/audit.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/labels/accounts.hpp"
#include "outskirts/labels/labelling.hpp"

namespace outskirts::labels {
namespace {

// At each knot, for each Label.
struct ByLabel {
  explicit ByLabel(const Knots& knots) { lists.fill(Values(knots.size())); }
  Values& operator[](Label label) { return lists[static_cast<int>(label)]; }
  const Values& operator[](Label label) const { return lists[static_cast<int>(label)]; }

  std::array<Values, 3> lists;
};

constexpr double kLeastDiscount = 0.5;
constexpr Label kLabels[] = {Label::kNone, Label::kCleared, Label::kFlagged};

double updated(double probability, double if_outlier, double if_normal) {
  const double joint = probability * if_outlier;
  return joint / (joint + (1 - probability) * if_normal);
}

LabelledRows checked_rows(ValueSpan scores, const Labels& given, const AuditOptions& options) {
  const std::size_t count = scores.size();
  require(count > 0, "The audit needs at least 1 row.");
  require_finite(scores, "The scores");
  require_rows_exist(given.flagged, count);
  require_rows_exist(given.cleared, count);
  require(given.weights.empty() || given.weights.size() == count, "Give one weight per score.");
  require(given.groups.empty() || given.groups.size() == count, "Give one group per score.");
  require_weights(given.weights);
  require_rows_exist(given.groups, count);
  LabelledRows rows{std::vector(count, Label::kNone), Values(count, 1.0), {}};
  for (Index row : given.cleared) rows.labels[row] = Label::kCleared;
  for (Index row : given.flagged) rows.labels[row] = Label::kFlagged;
  if (!given.weights.empty()) {
    // Weights say how the rows compare. They add no evidence.
    const double total = sum(given.weights), counted = count - std::ranges::count(given.weights, 0);
    require(total > 0, "At least one weight must be above 0.");
    for (std::size_t row = 0; row < count; ++row) {
      rows.weights[row] = given.weights[row] / total * counted;
    }
  }
  rows.positions = positions_of(scores, rows.weights, options);
  return rows;
}

// The middle nine tenths of `values`, by their weights, stretched to hold `value`.
Rate rate_among(double value, const Values& values, const Values& weights) {
  Rate rate{value, value, value};
  const Values ranks = rank_shares(values, weights);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::abs(ranks[i] - 0.5) > 0.45) continue;
    rate.low = std::min(rate.low, values[i]);
    rate.high = std::max(rate.high, values[i]);
  }
  return rate;
}

class Auditing {
 public:
  Auditing(LabelledRows rows, const AuditOptions& options)
      : rows_(std::move(rows)),
        options_(options),
        labelling_(labelling_of(rows_, options)),
        knots_(std::ranges::max(rows_.positions.places)),
        counts_(knots_),
        chances_(knots_),
        prior_(knots_.size()) {
    Pacer pacer;
    for (std::size_t row = 0; row < rows_.labels.size(); ++row, pacer.passed(8)) {
      knots_.add(rows_.positions.places[row], rows_.weights[row], counts_[rows_.labels[row]]);
    }
  }

  Audit run(const validation::Groups& groups, Context& context) {
    const Values evidence = evidence_of_rows(rows_, groups);
    const Indices flagged = indices_where(
        rows_.labels.size(), [&](Index row) { return rows_.labels[row] == Label::kFlagged; });
    if (!flagged.empty()) audit_.evidence_per_flag = mean(gather(evidence, flagged));
    const Indices compared =
        indices_where(rows_.labels.size(), [&](Index row) { return is_compared(row); });
    audit_.is_picked = labelling_ == Labelling::kPickReviewed;
    const double signal = signal_of(rows_, compared, evidence, options_);
    audit_.has_signal = signal > 0;
    guess();
    if (audit_.has_signal) {
      // A signal that only just shows may yet be chance, and no outlier is then known to be missed.
      const double belief = logistic(options_.belief_at_bar + options_.belief_slope * signal);
      for (double& chance : chances_[Label::kFlagged]) chance *= 1 - belief;
      for (Values* guessed : {&prior_, &chances_[Label::kNone], &chances_[Label::kCleared]}) {
        std::ranges::fill(*guessed, 0.0);
      }
      weigh(accounts(evidence, context), belief);
    }
    std::tie(audit_.wrong_flags.value, audit_.missed.value) = rates_by(chances_);
    const double left_out = discount();
    Pacer pacer;
    for (std::size_t row = 0; row < rows_.labels.size(); ++row, pacer.passed(16)) {
      const double place = rows_.positions.places[row];
      audit_.prior.push_back(knots_.interpolate(place, prior_));
      audit_.posterior.push_back(knots_.interpolate(place, chances_[rows_.labels[row]]));
      audit_.normal_weights.push_back(1 - left_out * audit_.posterior.back());
    }
    return std::move(audit_);
  }

 private:
  bool is_reviewed() const {
    return labelling_ == Labelling::kSampleReviewed || labelling_ == Labelling::kPickReviewed;
  }

  // How far the unflagged rows were looked at. Even a few cleared ones show that someone did.
  double checking() const {
    const double cleared = sum(counts_[Label::kCleared]), blank = sum(counts_[Label::kNone]);
    return std::sqrt(cleared / (cleared + blank));
  }

  // How far a probable outlier is left out when a threshold is set. To be wrong about many missed
  // outliers for each flag would multiply the false alarms.
  double discount() const {
    if (!audit_.has_signal) return 0;
    const double flags = sum(counts_[Label::kFlagged]);
    const double missed =
        outliers_among(Label::kNone, chances_) + outliers_among(Label::kCleared, chances_);
    const double caution = options_.caution + options_.caution_if_checked * checking();
    return std::max(1 - caution * missed / flags, kLeastDiscount);
  }

  double outliers_among(Label label, const ByLabel& chances) const {
    return dot(chances[label].data(), counts_[label].data(), knots_.size());
  }

  // Whether the row could have been flagged.
  bool is_compared(Index row) const { return !is_reviewed() || rows_.labels[row] != Label::kNone; }

  std::vector<Account> accounts(const Values& evidence, Context& context) const {
    const Values zeros(knots_.size());
    const double total = sum(rows_.weights);
    Counts counts{zeros, zeros, zeros, sum(counts_[Label::kFlagged]) / total};
    for (std::size_t k = 0; k < knots_.size(); ++k) {
      for (Label label : kLabels) counts.shares[k] += counts_[label][k] / total;
    }
    Pacer pacer;
    for (std::size_t row = 0; row < rows_.labels.size(); ++row, pacer.passed(8)) {
      if (!is_compared(row)) continue;
      knots_.add(rows_.positions.places[row], rows_.weights[row] * evidence[row],
                 rows_.labels[row] == Label::kFlagged ? counts.flagged : counts.others);
    }
    return accounts_of(knots_, std::move(counts), is_reviewed() ? 1 : checking(), options_,
                       context);
  }

  // `shift` moves the log odds of the rows that a review passed over.
  ByLabel chances_by(const Account& account, double shift) const {
    ByLabel chances(knots_);
    for (std::size_t k = 0; k < knots_.size(); ++k) {
      const double share = std::clamp(account.outlier_share[k], 1e-15, 1 - 1e-15);
      double &blank = chances[Label::kNone][k], &cleared = chances[Label::kCleared][k];
      chances[Label::kFlagged][k] = updated(share, account.if_outlier, account.if_normal);
      blank = cleared = updated(share, 1 - account.if_outlier, 1 - account.if_normal);
      if (labelling_ == Labelling::kFlagsAndChecks)
        cleared = updated(blank, options_.cleared_odds, 1);
      if (labelling_ == Labelling::kSampleReviewed) blank = share;
      if (labelling_ == Labelling::kPickReviewed) {
        blank =
            logistic(options_.unreviewed_level + options_.unreviewed_share * logit(share) + shift);
      }
    }
    return chances;
  }

  // The shares of the flags that are wrong, and of the outliers that are not flagged.
  std::pair<double, double> rates_by(const ByLabel& chances) const {
    const auto outliers = [&](Label label) { return outliers_among(label, chances); };
    const double flags = sum(counts_[Label::kFlagged]), found = outliers(Label::kFlagged);
    const double missed = outliers(Label::kNone) + outliers(Label::kCleared);
    return {flags > 0 ? 1 - found / flags : 0, missed > 0 ? missed / (missed + found) : 0};
  }

  void weigh(const std::vector<Account>& accounts, double belief) {
    double right = 0, faulty = 0;
    for (const Account& account : accounts) {
      (account.finds_no_fault ? right : faulty) += account.weight;
    }
    const double trust =
        1 / (1 + std::pow(faulty / right / options_.odds_to_doubt, options_.doubt_steepness));
    Values wrong, missed, weights;
    for (std::size_t i = 0; i < accounts.size(); ++i) {
      const Account& account = accounts[i];
      const double weight =
          belief * account.weight * (account.finds_no_fault ? trust / right : (1 - trust) / faulty);
      const ByLabel chances = chances_by(account, 0);
      for (std::size_t k = 0; k < knots_.size(); ++k) {
        prior_[k] += weight * account.outlier_share[k];
        for (Label label : kLabels) chances_[label][k] += weight * chances[label][k];
      }
      const double shift = options_.unreviewed_doubt * (i % 3 - 1.0);
      const auto rates = rates_by(audit_.is_picked ? chances_by(account, shift) : chances);
      wrong.push_back(rates.first);
      missed.push_back(rates.second);
      weights.push_back(account.weight);
    }
    const auto rates = rates_by(chances_);
    audit_.wrong_flags = rate_among(rates.first, wrong, weights);
    audit_.missed = rate_among(rates.second, missed, weights);
  }

  void guess() {
    // The more flags have failed to follow the scores, the less either is worth.
    const double flags = sum(counts_[Label::kFlagged]);
    const auto blend = [&](double Guess::* field) {
      return std::lerp(options_.without_flags.*field, options_.with_many_flags.*field,
                       flags / (flags + options_.flags_halfway));
    };
    for (std::size_t k = 0; k < knots_.size(); ++k) {
      const double rise = blend(&Guess::slope) * knots_[k];
      const double share = logistic(blend(&Guess::level) + rise);
      chances_[Label::kNone][k] = prior_[k] = share;
      chances_[Label::kCleared][k] = updated(share, options_.cleared_odds, 1);
      chances_[Label::kFlagged][k] = logistic(blend(&Guess::if_flagged) + rise);
    }
  }

  const LabelledRows rows_;
  const AuditOptions& options_;
  const Labelling labelling_;
  const Knots knots_;
  ByLabel counts_, chances_;
  Values prior_;
  Audit audit_;
};

}  // namespace

Audit audit(ValueSpan scores, const Labels& labels, Context& context, const AuditOptions& options) {
  return Auditing(checked_rows(scores, labels, options), options).run(labels.groups, context);
}

}  // namespace outskirts::labels
