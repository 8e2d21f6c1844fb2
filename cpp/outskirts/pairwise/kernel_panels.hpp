// The tile-and-reduce engine for kernels: blocks of K, and weighted sums over its rows.
//
// O(queries * rows * columns) time, and no memory beyond the result. An RBF value is never below
// 2^-500, or 2^-60 in single precision.
#pragma once

#include "outskirts/pairwise/kernel.hpp"
#include "outskirts/pairwise/panels.hpp"

namespace outskirts::pairwise {

// A pick that holds a place, whose values are finite and meaningless.
inline constexpr Index kPadding = ~Index{0};

template <class Real>
class KernelPanels {
 public:
  KernelPanels() = default;
  KernelPanels(const Kernel& kernel, const EmbeddedIn<Real>& rows, IndexSpan picks);

  const PanelsIn<Real>& panels() const { return panels_; }
  std::size_t padded_rows() const { return panels_.padded_rows(); }
  // Fills picks.size() by padded_rows() kernel values.
  void values(const EmbeddedIn<Real>& queries, IndexSpan picks, Real* out, Context& context) const;
  // Each pick's values times padded_rows() `weights`, summed.
  Values sums(const EmbeddedIn<Real>& queries, IndexSpan picks, const Real* weights,
              Context& context) const;

 private:
  template <class Use>
  void for_each_tile(const EmbeddedIn<Real>& queries, IndexSpan picks, Context& context,
                     Use use) const;

  Kernel kernel_;
  PanelsIn<Real> panels_;
};

// f(x) = Σ weights[i] K(rows[picks[i]], x).
template <class Real>
class KernelExpansion {
 public:
  KernelExpansion() = default;
  KernelExpansion(const Kernel& kernel, const EmbeddedIn<Real>& rows, IndexSpan picks,
                  ValueSpan weights);

  Values at(const EmbeddedIn<Real>& queries, IndexSpan picks, Context& context) const {
    return rows_.sums(queries, picks, weights_.data(), context);
  }
  Values at(const EmbeddedIn<Real>& queries, Context& context) const {
    return at(queries, all_indices(queries.size()), context);
  }
  // Kernel values computed for each query.
  std::size_t cost() const { return rows_.panels().rows(); }
  std::size_t query_block() const { return rows_.panels().query_block(); }

 private:
  KernelPanels<Real> rows_;
  AlignedVector<Real> weights_;
};

}  // namespace outskirts::pairwise
