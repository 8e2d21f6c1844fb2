// The tile-and-reduce engine for kernels: blocks of K, and weighted sums over its rows.
//
// O(queries * rows * columns) time, and no memory beyond the result. An RBF value is never below
// 2^-500.
#pragma once

#include "outskirts/pairwise/kernel.hpp"
#include "outskirts/pairwise/panels.hpp"

namespace outskirts::pairwise {

class KernelPanels {
 public:
  static constexpr Index kPadding = ~Index{0};

  // A pick of kPadding holds a place whose values are finite and meaningless.
  KernelPanels(const Kernel& kernel, const Embedded& rows, IndexSpan picks);

  std::size_t padded_rows() const { return panels_.padded_rows(); }
  // Fills picks.size() by padded_rows() kernel values.
  void values(const Embedded& queries, IndexSpan picks, double* out, Context& context) const;

 private:
  friend class KernelExpansion;
  KernelPanels() = default;

  template <class Use>
  void for_each_tile(const Embedded& queries, IndexSpan picks, Context& context, Use use) const;

  Kernel kernel_;
  Panels panels_;
};

// f(x) = Σ weights[i] K(rows[picks[i]], x).
class KernelExpansion {
 public:
  KernelExpansion() = default;
  KernelExpansion(const Kernel& kernel, const Embedded& rows, IndexSpan picks, ValueSpan weights);

  Values at(const Embedded& queries, IndexSpan picks, Context& context) const;
  Values at(const Embedded& queries, Context& context) const;
  // Kernel values computed for each query.
  std::size_t cost() const { return rows_.panels_.rows(); }
  std::size_t query_block() const { return rows_.panels_.query_block(); }

 private:
  KernelPanels rows_;
  AlignedVector<double> weights_;
};

}  // namespace outskirts::pairwise
