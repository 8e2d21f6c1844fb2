#include "outskirts/base/polyline.hpp"

#include "outskirts/base/errors.hpp"
#include "outskirts/base/search.hpp"

namespace outskirts {

Polyline::Polyline(Values xs, Values ys, double slope, double bend)
    : xs_(std::move(xs)), ys_(std::move(ys)), slope_(slope), bend_(bend) {
  restore();
}

void Polyline::apply(std::span<double> values) const {
  const double *xs = xs_.data(), *ys = ys_.data(), *slopes = slopes_.data();
  const double first = xs_.front(), last = xs_.back();
  double* const cells = values.data();
  for_each_place(
      ValueSpan(xs_).subspan(1), values.size(),
      [=](double knot, std::size_t i) { return knot <= cells[i]; },
      [=, this](std::size_t i, std::size_t knot) {
        const double gap = cells[i] - xs[knot];
        const bool is_within = (cells[i] >= first) & (cells[i] <= last);
        cells[i] =
            ys[knot] + (is_within ? slopes[knot] * gap : bend_ * drawn_in(gap * slope_ / bend_));
      });
}

void Polyline::restore() {
  require(!xs_.empty() && ys_.size() == xs_.size(), "A curve's sizes disagree.");
  for (std::size_t i = 0; i + 1 < xs_.size(); ++i) {
    slopes_.push_back(within_max_magnitude((ys_[i + 1] - ys_[i]) / (xs_[i + 1] - xs_[i])));
  }
  slopes_.push_back(0);
}

}  // namespace outskirts
