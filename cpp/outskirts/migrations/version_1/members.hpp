// The members of the default detector as saved format 1 holds them. They only score.
#pragma once

#include "outskirts/detectors/svdd.hpp"
#include "outskirts/features/whitening.hpp"
#include "outskirts/forest/extra_trees.hpp"
#include "outskirts/forest/isolation_forest.hpp"

namespace outskirts::version_1 {

// One list of scores per member.
using MemberScores = std::vector<Values>;

struct Views {
  RowsView prepared;
  Matrix compressed, whitened;
};

class Viewer {
 public:
  std::size_t columns() const { return whitening_.columns(); }
  Views look_at(RowsView prepared, Context& context) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("tames", draws_in_)("medians", medians_)("factors", factors_)("whitening", whitening_);
  }
  void restore() const;

 private:
  bool draws_in_ = false;
  Values medians_, factors_;
  features::Whitening whitening_;
};

// The mean, over 32 samples, of the distance to the nearest row in each.
class Distance {
 public:
  Values score(RowsView rows) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("references", references_);
  }
  void restore();

 private:
  Matrix references_;  // row i belongs to sample i % 32

  pairwise::DistancePanels panels_;
};

// Isolation, distance and Mahalanobis length.
class UnsupervisedMembers {
 public:
  MemberScores score(const Views& views, Context& context) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("isolation", isolation_)("distance", distance_);
  }

 private:
  forest::IsolationForest isolation_;
  Distance distance_;
};

// Small trees, deep trees, a discriminant, distance in the relevant columns, and an SVDD.
class SupervisedMembers {
 public:
  MemberScores score(const Views& views, Context& context) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("small_trees", small_trees_)("deep_trees", deep_trees_)("direction", direction_);
    archive("relevant", relevant_)("stretches", stretches_)("distance", distance_)("svdd", svdd_);
  }
  void restore() const;

 private:
  struct Sphere {
    detectors::Svdd model;
    double squared_radius = 0;

    template <class Archive>
    void fields(Archive& archive) {
      archive("sphere", model)("squared_radius", squared_radius);
    }
  };
  struct Spheres {
    std::vector<Sphere> folds;

    template <class Archive>
    void fields(Archive& archive) {
      archive("folds", folds);
    }
  };

  Values beyond_spheres(RowsView relevant, Context& context) const;

  forest::ExtraTrees small_trees_, deep_trees_;
  Values direction_;
  Indices relevant_;
  Values stretches_;
  Distance distance_;
  std::vector<Spheres> svdd_;  // none or one
};

}  // namespace outskirts::version_1
