// Convex-hull peeling depth (Barnett, 1976): exact for one or two columns, and averaged over
// random planes for more.
//
// In a plane a row scores −log(depth + 1 / (1 + r)), where r is its distance from the middle in
// typical gaps. Depth decides; r orders equal depths, and keeps rising outside the outermost hull.
// A random plane adds log(1 + r): a small far group hides its own members under a few layers.
#pragma once

#include "outskirts/base/scorer.hpp"
#include "outskirts/detectors/convex_layers.hpp"
#include "outskirts/pairwise/affine_map.hpp"

namespace outskirts::detectors {

struct PeelingOptions {
  // Both apply above two columns only.
  std::size_t planes = 50;
  std::size_t rows_per_plane = 1024;
  std::uint64_t seed = 0;
};

class ConvexPeeling : public Scorer {
 public:
  // Each training row is judged by the layers of the others; `depths` receives its mean depth.
  static Fitted<ConvexPeeling> fit(RowsView rows, const PeelingOptions& options, Values& depths,
                                   Context& context);

  std::size_t columns() const override { return projection_.inputs(); }

  template <class Archive>
  void fields(Archive& archive) {
    archive("projection", projection_)("planes", planes_);
  }
  void restore() const;

 private:
  Values score_rows(RowsView rows, Context& context) const override;
  // `depths` may be null.
  Values scores_of(RowsView rows, double* depths, Context& context) const;

  pairwise::AffineMap projection_;  // two outputs for each plane
  std::vector<ConvexLayers> planes_;
};

}  // namespace outskirts::detectors
