// Support vector data description (Tax and Duin, 2004) with a weight on each row as a normal
// example and as an outlier; our formulation, after Liu, Xiao, Yu, Hao and Cao (2014).
//
// The score is the squared feature-space distance to the centre: O(support vectors * columns).
#pragma once

#include <optional>

#include "outskirts/base/scorer.hpp"
#include "outskirts/pairwise/kernel_panels.hpp"
#include "outskirts/solver/solve.hpp"

namespace outskirts::detectors {

struct SvddOptions {
  pairwise::Kernel kernel;
  double nu = 0.1;             // the share of normal weight that may lie outside
  double outlier_nu = 0.5;     // the share of outlier weight that may lie inside
  std::optional<double> cost;  // if given, replaces both: each box is cost * weight
  double margin = 0;           // κ: how hard outliers are pushed beyond the sphere
  solver::SolverOptions solver;
  // Where the two kinds of row overlap, a wide margin can make an RBF sphere so large that it
  // holds every far-off row. If this is set, the margin is then narrowed until it does not.
  bool margin_may_narrow = false;
};

struct ExampleWeights {
  Values normal, outlier;
};

enum class LikelihoodUse { kSingle, kBoth };

// `likelihoods` are probabilities of being normal. With kSingle, a row is an example of its own
// label only; with kBoth, of both.
ExampleWeights weights_from_likelihoods(ValueSpan likelihoods, IndexSpan flagged,
                                        LikelihoodUse use);

struct SvddFit;

class Svdd : public GridScorer {
 public:
  static SvddFit fit(RowsView rows, const ExampleWeights& weights, const SvddOptions& options,
                     Context& context);

  std::size_t columns() const override { return space_.columns(); }
  Values score_grid(GridView rows, Context& context) const override;

  template <class Archive>
  void fields(Archive& archive) {
    archive("space", space_)("support_rows", support_rows_)("coefficients", coefficients_);
    archive("centre_norm", centre_norm_);
  }
  void restore();

 private:
  static SvddFit fit_once(RowsView rows, const ExampleWeights& weights, const SvddOptions& options,
                          Context& context);
  double squared_distance_from(double diagonal, double product) const;

  pairwise::KernelSpace space_;
  Matrix support_rows_;
  Values coefficients_;
  double centre_norm_ = 0;

  pairwise::KernelExpansion<double> centre_;
};

struct SvddFit {
  Svdd model;
  Values training_scores;
  // The same without each row's own pull on the centre: close to leaving the row out.
  Values held_out_scores;
  Indices support;
  Values coefficients;  // of the support rows; they sum to 1
  double squared_radius = 0;
  // Just above the squared radius, so that rounding cannot raise an alarm on the sphere.
  double threshold = 0;
  double margin = 0;
  double objective = 0;  // Σ b K(x,x) − bᵀKb
  solver::SolverSummary summary;
};

}  // namespace outskirts::detectors
