// Columns that each say how far a row is from what is usual in its context, such as an amount
// against its card's past. One strong deviation must not be averaged away, so each becomes a
// surprise, and they combine as the channels do.
#pragma once

#include "outskirts/base/polyline.hpp"
#include "outskirts/ensemble/options.hpp"

namespace outskirts::ensemble {

class Deviations : public Scorer {
 public:
  // `rows` are the pool's. A cell counts by its size, and a blank as 0.
  static Fitted<Deviations> fit(RowsView rows, ValueSpan weights, ValueSpan normal_weights,
                                const EnsembleOptions& options, Context& context);

  std::size_t columns() const override { return weights_.size(); }

  template <class Archive>
  void fields(Archive& archive) {
    archive("weights", weights_)("surprises", surprises_)("strong_from", strong_from_);
    archive("strong_slopes", strong_slopes_)("strong_surprise", strong_surprise_);
  }
  void restore() const;

 private:
  Values score_rows(RowsView rows, Context& context) const override;

  Values weights_;
  std::vector<Polyline> surprises_;
  Values strong_from_, strong_slopes_;
  double strong_surprise_ = 0;
};

}  // namespace outskirts::ensemble
