// How alike two rows are, on a scale that means the same in every table.
//
// A distance says little by itself. So it counts by the share of the table that lies nearer, which
// follows the density and the number of columns. Rows whose extreme cells are the same are alike
// too, whatever their other cells. A pair costs O(columns).
#pragma once

#include "outskirts/base/polyline.hpp"
#include "outskirts/pairwise/panels.hpp"
#include "outskirts/review/sketch.hpp"

namespace outskirts::review {

class Likeness {
 public:
  // Some rows, laid out to be compared with one other at a time.
  class Rows {
   public:
    std::size_t size() const { return ranks_.rows(); }

   private:
    friend class Likeness;
    pairwise::DistancePanels ranks_;
    pairwise::Panels profiles_;
  };

  Likeness(const Sketch& sketch, const LikenessOptions& options, std::uint64_t seed);

  Rows laid_out(IndexSpan rows) const;
  // One line for each of the `centres`, with the likeness of each of the `rows` to it.
  Matrix between(IndexSpan centres, const Rows& rows, Context& context) const;

 private:
  Matrix profiles_of(IndexSpan rows) const;
  // From a squared distance to a likeness, given those of the reference rows.
  Polyline scale_among(std::span<double> distances) const;

  const Sketch& sketch_;
  LikenessOptions options_;
  pairwise::DistancePanels reference_;
};

}  // namespace outskirts::review
