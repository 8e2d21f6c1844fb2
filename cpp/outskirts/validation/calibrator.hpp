// Conformal p-values and thresholds, from out-of-sample scores of rows taken to be normal
// (Vovk, Gammerman and Shafer, 2005):
//
//   p(score) = (1 + the weight that scores at least as high) / (1 + all weight)
//
// Past the second highest score, a fitted tail may give less.
//
// Building one is O(rows), and a p-value is O(log rows). It is immutable: more scores make a new
// one.
#pragma once

#include "outskirts/validation/tail.hpp"

namespace outskirts::validation {

class Calibrator {
 public:
  // How many of the latest scores `following` goes by.
  static constexpr std::size_t kWindow = 10'000;

  Calibrator() = default;
  // Empty weights mean 1. If it `follows`, the latest scores are also kept in their order.
  Calibrator(ValueSpan scores, ValueSpan weights, bool follows = false);

  double p_value(double score) const;
  Values p_values(ValueSpan scores) const;
  // The weight of the rows that it goes by.
  double rows() const { return 1 / p_values_.back() - 1; }
  // Scores above this, and no others, have a p-value of at most `rate`.
  double threshold(double rate) const;
  double highest() const { return scores_.back(); }
  // The rows to pick so that about `rate` of them at most are normal (Benjamini and Hochberg,
  // 1995).
  Indices discoveries(ValueSpan scores, double rate) const;

  // Where rows of this `weight` were left out as gross. They may be normal after all, and so take
  // up to two fifths of any false-alarm rate.
  Calibrator beside_gross(double weight) const;
  // With a tail that ends before the scores of some `gross` rows. A few rows cannot show that a
  // method's scores level off.
  Calibrator bounded(ValueSpan gross) const;
  // With the scores of more normal rows from the same source.
  Calibrator pooled(ValueSpan unseen) const;
  // For a source that may drift: with the `latest` scores in place of the oldest, or of all the
  // others once those have been too high for a while.
  Calibrator following(ValueSpan latest) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("scores", scores_)("p_values", p_values_)("recent", recent_)("pending", pending_);
    archive("tail", tail_);
  }
  void restore() const;

 private:
  void turn_into_p_values(std::span<double> scores) const;
  void rank(const Values& scores, const Values& weights);
  // From `scores_`, each with its weight.
  void count(ValueSpan weights);
  std::size_t first_at_most(double rate) const;
  double weight(std::size_t rank) const;
  double weight_near(double score) const;
  void thin();

  Values scores_;    // ascending
  Values p_values_;  // of a score at or just below each, then of one above all
  Tail tail_;
  Values recent_;   // oldest first
  Values pending_;  // newer than those, and not ranked yet
};

}  // namespace outskirts::validation
