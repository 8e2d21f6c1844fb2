// A second way to a high score, for rows unlike both the normal rows and the flagged ones.
//
// In the blend, the supervised members outvote the others, so a row far out in a column that the
// flags ignore would pass for normal. A row a fifth again as unusual as the normal rows' 99.6th
// percentile is lifted to just above the blend's own 99th percentile: high enough for an alarm,
// and still below most rows that resemble flagged ones.
#pragma once

#include "outskirts/base/context.hpp"
#include "outskirts/base/matrix.hpp"

namespace outskirts::detectors::hybrid {

class NoveltyLift {
 public:
  NoveltyLift() = default;
  // Both lists of scores are out of sample.
  NoveltyLift(ValueSpan blend, ValueSpan unusualness, IndexSpan flagged, Context& context);

  // What to add to each row's blend; 0 for most rows.
  Values lifts(ValueSpan blend, ValueSpan unusualness) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("blend", blend_)("unusualness", unusualness_);
  }

 private:
  // A high quantile of the normal rows' scores, and its height above their median.
  struct Tail {
    double start = 0, height = 0;

    template <class Archive>
    void fields(Archive& archive) {
      archive("start", start)("height", height);
    }
  };

  static Tail tail_of(ValueSpan scores, ValueSpan weights, double share);

  Tail blend_, unusualness_;
};

}  // namespace outskirts::detectors::hybrid
