// A quadratic discriminant between normal and flagged rows, regularised as by Friedman (1989). The
// tails are Student's, so that far from both kinds of row it levels off.
#pragma once

#include "outskirts/detectors/svdd.hpp"
#include "outskirts/ensemble/options.hpp"
#include "outskirts/pairwise/affine_map.hpp"

namespace outskirts::ensemble {

class Discriminant : public GridScorer {
 public:
  Discriminant() = default;
  // There must be weight of both kinds.
  Discriminant(RowsView rows, const detectors::ExampleWeights& weights,
               const DiscriminantOptions& options, Context& context);

  std::size_t columns() const override { return normal_.inputs(); }
  Values score_grid(GridView rows, Context& context) const override;

  template <class Archive>
  void fields(Archive& archive) {
    archive("normal", normal_)("flagged", flagged_);
  }

 private:
  pairwise::AffineMap normal_, flagged_;  // each whitens its kind of row
};

}  // namespace outskirts::ensemble
