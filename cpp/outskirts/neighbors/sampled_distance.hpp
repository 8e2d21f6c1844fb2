// A row's mean distance to the nearest row in each of several samples; after Sugiyama and
// Borgwardt (2013).
//
// With a few rows in each sample, it measures the distance to the bulk. If the samples share out
// all the rows and only the nearest few count, it is the k-nearest-neighbour distance, unless two
// of those neighbours fell in one sample. A row costs O(sampled rows * columns).
#pragma once

#include "outskirts/base/scorer.hpp"
#include "outskirts/neighbors/row_samples.hpp"
#include "outskirts/validation/groups.hpp"

namespace outskirts::neighbors {

struct SampledDistanceOptions {
  std::size_t samples = 32;
  std::size_t least_rows = 0;  // in all the samples; rows are repeated to reach this
  std::size_t most_rows = 256;
  std::size_t nearest = 32;  // how many of the samples count
};

class SampledDistance : public GridScorer {
 public:
  // Samples come from the `usable` rows. A training row's own group is not among its neighbours.
  static Fitted<SampledDistance> fit(RowsView rows, IndexSpan usable,
                                     const validation::Groups& groups,
                                     const SampledDistanceOptions& options, std::uint64_t seed,
                                     Context& context);

  std::size_t columns() const override { return samples_.columns(); }
  Values score_grid(GridView rows, Context& context) const override {
    return distances(rows, {}, context);
  }

  template <class Archive>
  void fields(Archive& archive) {
    archive("samples", samples_)("nearest", nearest_);
  }
  void restore() const;

 private:
  Values distances(GridView rows, const Exclusion& exclusion, Context& context) const;

  RowSamples samples_;
  std::size_t nearest_ = 1;
};

}  // namespace outskirts::neighbors
