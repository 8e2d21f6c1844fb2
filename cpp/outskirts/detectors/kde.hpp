// Minus the log of a Gaussian kernel density estimate (Parzen, 1962), summed over every row.
//
// O(queries * distinct rows * columns). Sums that would underflow are taken again about their
// largest term, so scores keep rising however far out a row is.
#pragma once

#include "outskirts/base/scorer.hpp"
#include "outskirts/pairwise/kernel.hpp"
#include "outskirts/pairwise/panels.hpp"

namespace outskirts::detectors {

class Kde : public Scorer {
 public:
  // Each training row is left out of its own density; its copies are not.
  static Fitted<Kde> fit(RowsView rows, double bandwidth, Context& context);

  std::size_t columns() const override { return locations_.columns; }

  template <class Archive>
  void fields(Archive& archive) {
    archive("bandwidth", bandwidth_)("locations", locations_)("counts", counts_);
  }
  void restore();

 private:
  Values score_rows(RowsView rows, Context& context) const override;
  // If `own`, the rows are the locations.
  Values scores_of(RowsView rows, bool own, Context& context) const;
  // Both take the queries from `begin`, and write log Σ count · kernel.
  void log_sums(const pairwise::Embedded& queries, std::size_t begin, std::size_t count, bool own,
                double* out) const;
  void careful_log_sums(const pairwise::Embedded& queries, IndexSpan picks, bool own,
                        double* out) const;

  double bandwidth_ = 1;
  Matrix locations_;
  Indices counts_;

  pairwise::KernelSpace space_;
  pairwise::Panels panels_;
  AlignedVector<double> weights_, zeros_;
  double rows_ = 0;
};

// Scott's rule, with the root mean variance of the columns as the spread.
double scott_bandwidth(RowsView rows);

}  // namespace outskirts::detectors
