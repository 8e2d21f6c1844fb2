// Oversampling PCA (Lee, Yeh and Wang, 2013).
//
// A row scores 1 − |cos| of the angle by which the leading principal axis would turn if the row
// were added `ratio` * n times.
//
// The exact solver keeps the covariance and its spectrum, and solves a secular equation per row:
// O(columns²) per row and O(columns³) per update. The online solver keeps the leading axis alone,
// and takes one least-squares step from it: O(columns) time per row, and as much memory.
#pragma once

#include "outskirts/base/scorer.hpp"
#include "outskirts/detectors/tame_rows.hpp"

namespace outskirts::detectors {

struct OversamplingOptions {
  double ratio = 0.1;
  bool online = false;

  template <class Archive>
  void fields(Archive& archive) {
    archive("ratio", ratio)("online", online);
  }
};

class OversamplingPca : public Scorer {
 public:
  OversamplingPca() = default;
  OversamplingPca(RowsView rows, OversamplingOptions options, Context& context);

  std::size_t columns() const override { return mean_.size(); }
  double ratio() const { return options_.ratio; }
  double count() const { return count_; }
  Values direction() const { return {axes_[0], axes_[1]}; }

  // Copies that add more variance than the lead of the first axis over the second swing it round,
  // and too many such rows blur the top scores; with too few, only the second axis is felt. This
  // sets the ratio at which one in twenty of `rows` adds twice that lead. Exact solver only.
  void choose_ratio(RowsView rows);

  // Scores `rows`, and learns the `clipped` form of each that scores at most `threshold`. The
  // online solver learns a row before it scores the next; the exact one scores them all first.
  Values learn(RowsView rows, RowsView clipped, double threshold, Context& context);

  template <class Archive>
  void fields(Archive& archive) {
    archive("options", options_)("count", count_)("mean", mean_)("covariance", covariance_);
    archive("variances", variances_)("axes", axes_);
  }
  void restore() const;

 private:
  Values score_rows(RowsView rows, Context& context) const override;
  // `scratch` holds twice the columns.
  double score_row(const double* row, double* scratch) const;
  double exact_tangent(const double* centred, double* pulls) const;
  double online_tangent(const double* centred) const;
  void learn_exactly(RowsView rows, Context& context);
  void learn_online(const double* row, double* centred);

  OversamplingOptions options_;
  double count_ = 0;
  Values mean_;
  Matrix covariance_;  // empty for the online solver
  Values variances_;   // along each axis, descending
  Matrix axes_;
};

struct CleanedFit {
  OversamplingPca model;
  Values scores;
  double threshold;  // the largest score of a kept row
};

// Fits, drops the `clean` share of the rows that score highest, and fits again.
CleanedFit fit_oversampling_pca(RowsView rows, const TameRows& tame, OversamplingOptions options,
                                bool chooses_ratio, double clean, Context& context);

}  // namespace outskirts::detectors
