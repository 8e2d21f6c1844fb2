// Total support vector classification; our formulation, after Bi and Zhang (2004).
//
// Each training row may move within its errors: an ellipsoid for Gaussian ones, a box for uniform
// ones. A support vector machine is fitted, each row moves along the decision function's gradient
// towards its own class, and the two steps alternate. A move is kept only if it raises the row's
// margin, so the objective never rises. Each round costs one fit.
#pragma once

#include "outskirts/pairwise/kernel_panels.hpp"
#include "outskirts/solver/solve.hpp"
#include "outskirts/uncertain/error_model.hpp"

namespace outskirts::uncertain {

// f(x) = Σ coefficient K(support, x) + bias, for an RBF or a linear kernel.
class DecisionFunction {
 public:
  DecisionFunction() = default;
  DecisionFunction(pairwise::KernelSpace space, RowsView rows, ValueSpan coefficients, double bias);

  std::size_t columns() const { return space_.columns(); }
  Values at(RowsView rows, Context& context) const;
  // Each up to a positive factor, which is 1 for a linear kernel.
  Matrix gradients(RowsView rows, Context& context) const;

  template <class Archive>
  void fields(Archive& archive) {
    archive("space", space_)("supports", supports_)("coefficients", coefficients_)("bias", bias_);
  }
  void restore();

 private:
  bool is_linear() const { return space_.kernel().kind == pairwise::KernelKind::kLinear; }

  pairwise::KernelSpace space_;
  Matrix supports_;
  Values coefficients_;
  double bias_ = 0;

  pairwise::Embedded embedded_;
  pairwise::KernelExpansion<double> expansion_;
  Values normal_;  // of a linear kernel's plane
};

struct TsvcOptions {
  pairwise::Kernel kernel;
  double cost;
  double reach;  // how many errors a row may move
  std::size_t max_rounds;
  solver::SolverOptions solver;
};

struct TsvcFit {
  DecisionFunction function;
  Indices support;
  Values objectives;  // after each fit
  solver::SolverSummary summary;
};

// `signs` are +1 and −1, and both must occur.
TsvcFit fit_tsvc(const UncertainRows& rows, ValueSpan signs, const TsvcOptions& options,
                 Context& context);

// Each class's votes, from one margin for each pair of classes, in the order (0, 1), (0, 2) and so
// on, and positive for the second. With `parts_ties`, the margins add less than a third of a vote.
Matrix count_votes(RowsView margins, std::size_t classes, bool parts_ties);

}  // namespace outskirts::uncertain
