// Single-column tests; a row scores its most extreme cell. O(rows * columns).
#pragma once

#include "outskirts/base/scorer.hpp"

namespace outskirts::detectors {

enum class ColumnTest {
  kGrubbs,   // deviations from the mean (Grubbs, 1969)
  kBoxPlot,  // interquartile ranges beyond the nearer quartile (Tukey, 1977)
  kMad,      // the modified z-score (Iglewicz and Hoaglin, 1993)
};

class Univariate : public Scorer {
 public:
  Univariate() = default;
  Univariate(RowsView rows, ColumnTest test, Context& context);

  std::size_t columns() const override { return scales_.size(); }
  // A cell scores max(low − x, x − high) / scale.
  const Values& lows() const { return lows_; }
  const Values& highs() const { return highs_; }
  const Values& scales() const { return scales_; }

  template <class Archive>
  void fields(Archive& archive) {
    archive("lows", lows_)("highs", highs_)("scales", scales_);
  }
  void restore() const;

 private:
  Values score_rows(RowsView rows, Context& context) const override;
  void measure(std::size_t column, Values cells, ColumnTest test);

  Values lows_, highs_, scales_;
};

// What training rows with these Grubbs statistics would score against the other rows.
Values left_out_grubbs(ValueSpan statistics);

}  // namespace outskirts::detectors
