// Lowers the objective over some of the variables, block by block, with kernel values in one
// precision.
#pragma once

#include "outskirts/solver/block_smo.hpp"
#include "outskirts/solver/solve.hpp"

namespace outskirts::solver {

inline constexpr std::size_t kSmallestBlock = 160;

// When to stop.
struct Goal {
  SolverOptions options;
  double spread;  // the typical squared distance between rows in feature space, halved
};

template <class Real>
class Descent {
 public:
  Descent(const DualProblem& problem, const pairwise::EmbeddedIn<Real>& rows, const Goal& goal,
          Iterate& point, SolverSummary& summary, Context& context);

  // Until the violation among the `active` variables is within the tolerance, or `enough`. Keeps
  // only their gradients.
  void optimise(IndexSpan active, double enough = 0);
  // Solves to the last digits. All the variables go into one block.
  void polish(IndexSpan all, const Survey& state);
  bool unfinished(const Survey& state);

  // gradient[targets] += K(targets, sources) weights. `sources` are variables of `owner`.
  void add_products(const DualProblem& owner, IndexSpan sources, ValueSpan weights,
                    IndexSpan targets);
  // Brings the `targets`' gradients up to date with the `movers`, whose coefficients were once
  // `earlier`. Returns whether any has moved.
  bool catch_up(IndexSpan movers, Values earlier, IndexSpan targets);

 private:
  void optimise_block(IndexSpan active, std::size_t size, const Survey& state);
  double tolerance(const Survey& state) const;
  double rounding_floor(const Survey& state) const;
  std::size_t steps_left() const;

  const DualProblem& problem_;
  const pairwise::EmbeddedIn<Real>& rows_;
  const Goal goal_;
  Iterate& point_;
  SolverSummary& summary_;
  Context& context_;
  BlockSmo<Real> block_;
};

}  // namespace outskirts::solver
