// Rows laid out once for many passes of distances to, and moments about, a few centres.
#pragma once

#include <functional>

#include "outskirts/base/aligned.hpp"
#include "outskirts/base/linear_algebra.hpp"
#include "outskirts/simd/kernels.hpp"

namespace outskirts::pairwise {

using simd::kRunRows;

// A run is kRunRows consecutive rows, or fewer at the end. Buffers for a run hold kRunRows values
// all the same, and those past the last row mean nothing.
class RowRuns {
 public:
  class Run {
   public:
    std::size_t begin = 0, count = 0;

    // |W (x − centre)|² for a lower-triangular W, capped at simd::kLargestNorm.
    void whitened_norms(ValueSpan centre, const Matrix& whitener, double* out);

   private:
    friend class RowRuns;
    Run(const RowRuns& rows, Context& context);
    simd::CentredRun about(ValueSpan centre);

    const RowRuns& rows_;
    Context& context_;
    AlignedVector<double> scratch_;
  };

  RowRuns(RowsView rows, Context& context);

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }

  // Threaded, in blocks that suit a `visit` that works on this many centres.
  void for_each(std::size_t centres, Context& context,
                const std::function<void(Run&)>& visit) const;
  // One set of moments for each centre, which should lie near the mean that will be found.
  // `weigh` fills kRunRows weights for each. O(rows * centres * columns²).
  std::vector<Moments> moments(const std::vector<Values>& centres, Context& context,
                               const std::function<void(Run&, double* weights)>& weigh) const;

 private:
  std::size_t block_rows(std::size_t centres) const;
  void visit_runs(std::size_t begin, std::size_t end, Context& context,
                  const std::function<void(Run&)>& visit) const;

  std::size_t rows_, columns_;
  AlignedVector<double> cells_;
};

}  // namespace outskirts::pairwise
