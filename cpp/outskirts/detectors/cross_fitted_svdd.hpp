// Margin SVDDs, one per fold, each fitted on a bounded sample of the other folds.
//
// A training row is scored by its own fold's model, and a new row by the mean of all.
#pragma once

#include "outskirts/detectors/svdd.hpp"

namespace outskirts::detectors {

class CrossFittedSvdd : public Scorer {
 public:
  // Each row is an example of one kind only, and there must be two of each kind.
  static Fitted<CrossFittedSvdd> fit(RowsView rows, const ExampleWeights& weights,
                                     std::uint64_t seed, Context& context);

  std::size_t columns() const override { return folds_[0].sphere.columns(); }

  template <class Archive>
  void fields(Archive& archive) {
    archive("folds", folds_);
  }
  void restore() const;

 private:
  struct Fold {
    Svdd sphere;
    double squared_radius = 0;

    template <class Archive>
    void fields(Archive& archive) {
      archive("sphere", sphere)("squared_radius", squared_radius);
    }
  };

  Values score_rows(RowsView rows, Context& context) const override;

  std::vector<Fold> folds_;
};

}  // namespace outskirts::detectors
