// The default detector: a weighted sum of members, each standardised on its out-of-sample scores.
//
// The members learn from a bounded pool of rows, so time is linear in the rows and memory, beyond
// one score per row, is bounded.
#pragma once

#include "outskirts/detectors/hybrid/members.hpp"
#include "outskirts/detectors/hybrid/novelty_lift.hpp"

namespace outskirts::detectors::hybrid {

struct HybridFit;

// It scores rows that have been through the preparation that it was fitted with.
class Hybrid : public Scorer {
 public:
  // `rows` are raw, and `flagged` is ascending.
  static HybridFit fit(const features::Preparation& preparation, RowsView rows, IndexSpan flagged,
                       std::uint64_t seed, Context& context);

  std::size_t columns() const override { return viewer_.columns(); }
  std::vector<const char*> part_names() const;
  // The parts that add up to the rows' scores: one per member and, with labels, the lift.
  MemberScores contributions(RowsView rows, Context& context) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("viewer", viewer_)("unsupervised", unsupervised_)("supervised", supervised_);
    archive("blend", blend_)("lift", lift_);
  }
  void restore() const;

 private:
  Values score_rows(RowsView rows, Context& context) const override;
  std::vector<Member> members() const;
  MemberScores with_lift(MemberScores parts) const;

  Viewer viewer_;
  UnsupervisedMembers unsupervised_;
  std::vector<SupervisedMembers> supervised_;  // none without labels to learn from
  Blend blend_;
  NoveltyLift lift_;
};

struct HybridFit {
  Hybrid model;
  Values training_scores;
  Values relevances;  // per raw column; they sum to 1
};

}  // namespace outskirts::detectors::hybrid
