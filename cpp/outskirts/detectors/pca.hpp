// The squared error of rebuilding a row from the leading principal components.
//
// O(rows * columns * the lesser of the two) to fit, and O(components * columns) to score a row.
#pragma once

#include <cstdint>
#include <optional>

#include "outskirts/base/scorer.hpp"
#include "outskirts/detectors/tame_rows.hpp"
#include "outskirts/pairwise/panels.hpp"

namespace outskirts::detectors {

struct PcaOptions {
  std::optional<std::size_t> components;
  // Without `components`: the fewest that explain this share, and always fewer than the rank.
  double variance_share = 0.9;
  std::uint64_t seed = 0;

  // For descending variances.
  std::size_t components_for(ValueSpan variances) const;
};

class Pca : public Scorer {
 public:
  Pca() = default;
  Pca(RowsView rows, const PcaOptions& options, Context& context);

  std::size_t columns() const override { return mean_.size(); }
  const Matrix& axes() const { return axes_; }
  const Values& variance_shares() const { return variance_shares_; }

  template <class Archive>
  void fields(Archive& archive) {
    archive("mean", mean_)("axes", axes_)("variance_shares", variance_shares_);
  }
  void restore();

 private:
  Values score_rows(RowsView rows, Context& context) const override;

  Values mean_;
  Matrix axes_;
  Values variance_shares_;
  pairwise::Panels onto_axes_, from_axes_;
};

// The training scores are cross-fitted, since axes lean towards the rows that they come from.
// `scales` are as for `wide_held_out_errors`.
Fitted<Pca> fit_pca(const TameRows& rows, ValueSpan scales, PcaOptions options, Context& context);

}  // namespace outskirts::detectors
