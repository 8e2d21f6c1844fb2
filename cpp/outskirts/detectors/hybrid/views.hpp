// The forms of a row that the hybrid's members look at. No label has a say in them.
#pragma once

#include "outskirts/features/preparation.hpp"
#include "outskirts/features/whitening.hpp"

namespace outskirts::detectors::hybrid {

struct Views {
  RowsView prepared;
  Matrix tamed;  // with heavy tails drawn in
  Matrix whitened;

  // The tamed columns, then the whitened ones, so that trees can also cut across correlations.
  Matrix both() const;
};

class Viewer {
 public:
  Viewer() = default;
  // `sample` has been through `preparation`. `influences` is as for Whitening.
  Viewer(const features::Preparation& preparation, RowsView sample, Values& influences,
         Context& context);

  std::size_t columns() const { return whitening_.columns(); }
  Views look_at(RowsView prepared, Context& context) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("tames", tames_)("medians", medians_)("factors", factors_)("whitening", whitening_);
  }
  void restore() const;

 private:
  Matrix tame(RowsView prepared, Context& context) const;

  bool tames_ = false;  // only standardised columns have a scale to judge their tails by
  Values medians_, factors_;
  features::Whitening whitening_;
};

}  // namespace outskirts::detectors::hybrid
