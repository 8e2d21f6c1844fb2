// A mixture of full-covariance Gaussians, which goes on learning by adding new rows' expected
// statistics (Neal and Hinton, 1998).
//
// A row scores minus the log density of the components that are large enough to count as normal:
// a few outliers that win a component of their own would otherwise look the most normal of all.
// O(rows * components * columns²) per step.
#pragma once

#include "outskirts/base/scorer.hpp"
#include "outskirts/detectors/mixture_em.hpp"

namespace outskirts::detectors {

struct MixtureFit;

class GaussianMixture : public Scorer {
 public:
  using Component = mixture::Component;

  static MixtureFit fit(RowsView rows, const MixtureOptions& options, Context& context);
  // The model that has also seen `rows`, shared among the components as they are now.
  GaussianMixture extended(RowsView rows, Context& context) const;

  std::size_t columns() const override { return ridge_.floors.size(); }
  const std::vector<Component>& components() const { return components_; }
  const Ridge& ridge() const { return ridge_; }
  Indices normal_components() const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("components", components_)("ridge", ridge_)("least_share", least_share_);
  }
  void restore() const;

 private:
  Values score_rows(RowsView rows, Context& context) const override;

  std::vector<Component> components_;  // heaviest first after a fit; updates keep the order
  Ridge ridge_;
  double least_share_ = 0;
};

struct MixtureFit {
  GaussianMixture model;
  Values training_scores;  // each with the row's own part taken out of every component
  Values criteria;         // the BIC of each count that was tried
  std::size_t steps = 0;
  bool converged = false;
};

}  // namespace outskirts::detectors
