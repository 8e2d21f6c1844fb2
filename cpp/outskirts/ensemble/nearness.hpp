// How much nearer a row lies to flagged rows than to normal ones: a ratio of two densities, each
// taken from the distance to the nearest row in small samples (Loftsgaarden and Quesenberry, 1965).
#pragma once

#include "outskirts/detectors/svdd.hpp"
#include "outskirts/ensemble/options.hpp"

namespace outskirts::ensemble {

class Nearness : public GridScorer {
 public:
  Nearness() = default;
  // There must be weight of both kinds.
  Nearness(RowsView rows, const detectors::ExampleWeights& weights, const NearnessOptions& options,
           std::uint64_t seed);

  std::size_t columns() const override { return normal_.columns(); }
  Values score_grid(GridView rows, Context& context) const override;

  template <class Archive>
  void fields(Archive& archive) {
    archive("normal", normal_)("flagged", flagged_)("softening", softening_);
    archive("remoteness", remoteness_);
  }

 private:
  Values mean_logs(const neighbors::RowSamples& samples, GridView rows) const;

  neighbors::RowSamples normal_, flagged_;
  double softening_ = 1, remoteness_ = 1;
};

}  // namespace outskirts::ensemble
