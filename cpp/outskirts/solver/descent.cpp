#include "outskirts/solver/descent.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/pairwise/kernel_panels.hpp"

namespace outskirts::solver {
namespace {

constexpr std::size_t kLargestBlock = 768;
// Precision in one part is wasted while the other parts can still undo it, so a part is solved
// only until this share of the violation is left.
constexpr double kPartialReduction = 0.1;
// In a small block, steps cost less than the update that follows them.
constexpr double kSmallBlockReduction = 0.02;

}  // namespace

template <class Real>
Descent<Real>::Descent(const DualProblem& problem, const pairwise::EmbeddedIn<Real>& rows,
                       const Goal& goal, Iterate& point, SolverSummary& summary, Context& context)
    : problem_(problem),
      rows_(rows),
      goal_(goal),
      point_(point),
      summary_(summary),
      context_(context),
      block_(problem, rows) {}

template <class Real>
void Descent<Real>::optimise(IndexSpan active, double enough) {
  for (Survey state = survey(problem_, point_, active);
       state.violation() > enough && unfinished(state); state = survey(problem_, point_, active)) {
    const std::size_t wanted = kSmallestBlock + 3 * state.free / 2;
    if (wanted > kLargestBlock && 3 * wanted < 2 * active.size()) {
      // The free variables span many blocks, so the others sit out those blocks' updates.
      const Indices part = select_working_set(problem_, point_, active, wanted);
      Values earlier = gather(point_.coefficients, part);
      optimise(part, std::max(enough, kPartialReduction * state.violation()));
      // The part's own tolerance is a little different, and may leave it nothing to do.
      if (catch_up(part, std::move(earlier), without(active, part))) continue;
    }
    optimise_block(active, std::min(wanted, kLargestBlock), state);
  }
}

template <class Real>
void Descent<Real>::optimise_block(IndexSpan active, std::size_t size, const Survey& state) {
  const Indices block = select_working_set(problem_, point_, active, size);
  const double reduction = 2 * size < kLargestBlock ? kSmallBlockReduction : kPartialReduction;
  const double goal = std::max(tolerance(state) * 0.9,
                               block.size() == active.size() ? 0 : reduction * state.violation());
  Values earlier = gather(point_.coefficients, block);
  summary_.steps +=
      block_.solve(block, goal, std::min(steps_left(), 100 * block.size()), point_, context_);
  summary_.kernel_evaluations += square(block.size());
  if (!catch_up(block, std::move(earlier), without(active, block)) && steps_left() > 0) {
    summary_.stop_reason = StopReason::kStalled;
  }
}

template <class Real>
void Descent<Real>::polish(IndexSpan all, const Survey& state) {
  summary_.steps += block_.solve(all, rounding_floor(state),
                                 std::min(100 * all.size(), steps_left()), point_, context_);
}

template <class Real>
bool Descent<Real>::catch_up(IndexSpan movers, Values earlier, IndexSpan targets) {
  Values& moves = earlier;
  for (std::size_t i = 0; i < movers.size(); ++i)
    moves[i] = point_.coefficients[movers[i]] - moves[i];
  add_products(problem_, movers, moves, targets);
  return std::ranges::any_of(moves, [](double move) { return move != 0; });
}

template <class Real>
void Descent<Real>::add_products(const DualProblem& owner, IndexSpan sources, ValueSpan weights,
                                 IndexSpan targets) {
  Indices rows;
  Values nonzero;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (weights[i] == 0) continue;
    rows.push_back(owner.variables[sources[i]].row);
    nonzero.push_back(weights[i]);
  }
  if (rows.empty() || targets.empty()) return;
  const pairwise::KernelExpansion expansion(problem_.kernel, rows_, rows, nonzero);
  const Values products = expansion.at(rows_, problem_.rows_of(targets), context_);
  for (std::size_t i = 0; i < targets.size(); ++i) point_.gradient[targets[i]] += products[i];
  summary_.kernel_evaluations += static_cast<double>(expansion.cost()) * targets.size();
}

template <class Real>
bool Descent<Real>::unfinished(const Survey& state) {
  if (state.violation() <= tolerance(state)) return false;
  if (steps_left() == 0) summary_.stop_reason = StopReason::kStepLimit;
  return summary_.stop_reason == StopReason::kConverged;
}

template <class Real>
double Descent<Real>::tolerance(const Survey& state) const {
  double unit = goal_.options.relative ? goal_.spread : 1;
  if (goal_.options.relative && problem_.kernel.kind == pairwise::KernelKind::kRbf) {
    unit = std::min({unit, std::sqrt(unit * state.typical_product), 100 * state.typical_product});
  }
  return std::max(goal_.options.tolerance * unit, rounding_floor(state));
}

// Gradients cannot be told apart more finely than this.
template <class Real>
double Descent<Real>::rounding_floor(const Survey& state) const {
  return 1e-14 * (state.typical_product + goal_.spread);
}

template <class Real>
std::size_t Descent<Real>::steps_left() const {
  return goal_.options.max_steps - std::min(goal_.options.max_steps, summary_.steps);
}

template class Descent<double>;
template class Descent<float>;

}  // namespace outskirts::solver
