// Kernel functions, and rows prepared so that a tile can evaluate them.
#pragma once

#include "outskirts/base/grid.hpp"

namespace outskirts::pairwise {

enum class KernelKind { kRbf, kLinear, kPolynomial };

// exp(−gamma |x − y|²), x·y, or (gamma x·y + coef0)^degree.
struct Kernel {
  KernelKind kind = KernelKind::kRbf;
  double gamma = 1;
  int degree = 3;
  double coef0 = 1;

  void validate() const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("kind", kind)("gamma", gamma)("degree", degree)("coef0", coef0);
  }
};

// 1 / the summed column variances, which is 1/d for standardised columns. Empty weights mean 1.
double default_gamma(RowsView rows, ValueSpan weights = {});

// Rows centred and stretched, so that a kernel value is a function of one dot product.
template <class Real>
struct EmbeddedIn {
  std::size_t columns = 0;
  AlignedVector<Real> cells;
  AlignedVector<Real> terms;  // the row's own part of the tile's formula
  Values diagonal;            // K(x, x)

  std::size_t size() const { return terms.size(); }
  const Real* operator[](std::size_t row) const { return cells.data() + row * columns; }
};
using Embedded = EmbeddedIn<double>;

// For an RBF kernel, whose values then come out within about kNarrowError.
EmbeddedIn<float> narrowed(const Embedded& rows, Context& context);
inline constexpr double kNarrowError = 1e-6;

// Refuses rows whose kernel values are too large to compute with.
void require_no_overflow(const Embedded& rows);

// A kernel with its origin. RBF and linear kernels put it among the rows, which keeps dot
// products precise and moves no distance; a polynomial kernel keeps the origin it is given.
class KernelSpace {
 public:
  KernelSpace() = default;
  KernelSpace(const Kernel& kernel, RowsView typical_rows);
  // Keeps the linear kernel's origin too, for callers that need its values and not just distances.
  static KernelSpace exact(const Kernel& kernel, RowsView typical_rows);

  const Kernel& kernel() const { return kernel_; }
  std::size_t columns() const { return origin_.size(); }
  ValueSpan origin() const { return origin_; }
  Embedded embed(GridView rows) const;
  Embedded embed(GridView rows, Context& context) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("kernel", kernel_)("origin", origin_);
  }
  void restore() const;

 private:
  Embedded room_for(GridView rows) const;
  void embed_part(GridView rows, std::size_t begin, std::size_t end, Embedded& into) const;

  Kernel kernel_;
  Values origin_;
};

}  // namespace outskirts::pairwise
