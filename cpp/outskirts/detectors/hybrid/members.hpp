// The hybrid's two groups of members. Each gives one list of scores per member, in the order of
// its kMembers; at fit, these are out of sample.
#pragma once

#include "outskirts/detectors/cross_fitted_svdd.hpp"
#include "outskirts/detectors/hybrid/blend.hpp"
#include "outskirts/detectors/hybrid/views.hpp"
#include "outskirts/forest/extra_trees.hpp"
#include "outskirts/forest/isolation_forest.hpp"
#include "outskirts/neighbors/sampled_distance.hpp"

namespace outskirts::detectors::hybrid {

// The rows that the members learn from.
struct Pool {
  Views views;
  Indices flagged, unflagged;
  Values influences;  // on the whitening
  std::uint64_t seed;
};

// These describe the unflagged rows, and so catch kinds of outlier that nobody has flagged.
class UnsupervisedMembers {
 public:
  static constexpr Member kMembers[] = {
      {"isolation", 0.16, MemberKind::kUnusualness},
      {"distance", 0.13, MemberKind::kUnusualness},
      {"mahalanobis", 0.06, MemberKind::kUnusualness},
  };

  MemberScores fit(const Pool& pool, Context& context);
  MemberScores score(const Views& views, Context& context) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("isolation", isolation_)("distance", distance_);
  }

 private:
  forest::IsolationForest isolation_;
  neighbors::SampledDistance distance_;
};

// These learn from the flags. The small trees go first: their out-of-bag scores tell the others
// which labels to doubt, and their gains which columns matter.
class SupervisedMembers {
 public:
  static constexpr Member kMembers[] = {
      {"small_trees", 2.4, MemberKind::kVotes},
      {"deep_trees", 0.6, MemberKind::kVotes},
      {"discriminant", 0.6, MemberKind::kMargin},
      {"relevant_distance", 0.6, MemberKind::kRelevantUnusualness},
      {"svdd", 0.8, MemberKind::kMargin},
  };

  // There must be a flagged row and another. The SVDD needs two of each, and otherwise scores 0.
  MemberScores fit(const Pool& pool, Values& relevances, Context& context);
  MemberScores score(const Views& views, Context& context) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("small_trees", small_trees_)("deep_trees", deep_trees_)("direction", direction_);
    archive("relevant", relevant_)("stretches", stretches_)("distance", distance_)("svdd", svdd_);
  }
  void restore() const;

 private:
  void choose_relevant(const Values& relevances);
  Matrix stretched(const Matrix& tamed) const;
  Values fit_direction(const Matrix& whitened, const ExampleWeights& weights);
  Values projections(const Matrix& whitened) const;

  forest::ExtraTrees small_trees_, deep_trees_;
  Values direction_;
  Indices relevant_;
  Values stretches_;
  neighbors::SampledDistance distance_;
  std::vector<CrossFittedSvdd> svdd_;  // none or one
};

}  // namespace outskirts::detectors::hybrid
