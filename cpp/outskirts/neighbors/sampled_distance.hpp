// The mean, over 32 small samples, of the distance to the nearest row in each; after Sugiyama and
// Borgwardt (2013).
//
// It acts as a mean distance to the nearest few percent of the rows, at a fixed cost of at most
// 768 distances per row and with no sorting.
#pragma once

#include "outskirts/base/scorer.hpp"
#include "outskirts/pairwise/panels.hpp"

namespace outskirts::neighbors {

class SampledDistance : public Scorer {
 public:
  // Samples come from the `usable` rows. A training row is not its own neighbour.
  static Fitted<SampledDistance> fit(RowsView rows, IndexSpan usable, std::uint64_t seed,
                                     Context& context);

  std::size_t columns() const override { return references_.columns; }

  template <class Archive>
  void fields(Archive& archive) {
    archive("references", references_);
  }
  void restore();

 private:
  Values score_rows(RowsView rows, Context& context) const override;
  // Row i ignores the references listed in `own_places[i]`, if that is given.
  Values distances(RowsView rows, std::span<const Indices> own_places, Context& context) const;

  Matrix references_;  // row i belongs to sample i % 32

  pairwise::DistancePanels panels_;
};

}  // namespace outskirts::neighbors
