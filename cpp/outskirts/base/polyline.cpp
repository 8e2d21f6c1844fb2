#include "outskirts/base/polyline.hpp"

#include "outskirts/base/errors.hpp"

namespace outskirts {

Polyline::Polyline(Values xs, Values ys, double slope, double bend)
    : xs_(std::move(xs)), ys_(std::move(ys)), slope_(slope), bend_(bend) {
  restore();
}

void Polyline::restore() {
  require(!xs_.empty() && ys_.size() == xs_.size(), "A curve's sizes disagree.");
  for (std::size_t i = 0; i + 1 < xs_.size(); ++i) {
    slopes_.push_back(within_max_magnitude((ys_[i + 1] - ys_[i]) / (xs_[i + 1] - xs_[i])));
  }
}

}  // namespace outskirts
