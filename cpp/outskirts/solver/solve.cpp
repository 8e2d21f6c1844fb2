#include "outskirts/solver/solve.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <iterator>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/pairwise/kernel_panels.hpp"
#include "outskirts/solver/block_smo.hpp"
#include "outskirts/solver/multilevel.hpp"

namespace outskirts::solver {
namespace {

double T(const char* n, double d) {
  const char* v = std::getenv(n);
  return v ? std::atof(v) : d;
}
const std::size_t kCoarsening = T("CO", 4);
const std::size_t kSmallestBlock = T("SB", 256);
const std::size_t kLargestBlock = T("LB", 2048);
const double kCoarseTolerance = T("CT", 1e-2);
const double WA = T("WA", 1), WF = T("WF", 8), BF = T("BF", 1.5), IT = T("IT", 0.1),
             VB = T("VB", 0), W2 = T("W2", 4);

void validate(const DualProblem& problem) {
  pairwise::require_no_overflow(problem.rows);
  std::array<double, kGroups> least{}, most{};
  for (const Variable& variable : problem.variables) {
    require(variable.row < problem.rows.size() && variable.group < kGroups,
            "A variable's row or group does not exist. Groups are 0 and 1.");
    require(variable.lower <= 0 && variable.upper >= 0 && variable.upper - variable.lower < 1e50,
            "Each box must hold 0 and be narrower than 1e50. Use a smaller C or a larger nu.");
    require(std::abs(variable.linear) <= 1e100, "Linear terms must be below 1e100 in size.");
    least[variable.group] += variable.lower;
    most[variable.group] += variable.upper;
  }
  for (std::size_t group = 0; group < kGroups; ++group) {
    require(problem.totals[group] >= least[group] * (1 + 1e-9) &&
                problem.totals[group] <= most[group] * (1 + 1e-9),
            "The boxes leave no way to reach a group's total. Widen them.");
  }
}

// Half the median squared feature-space distance between distinct sampled rows.
double typical_spread(const DualProblem& problem, Context& context) {
  const Indices rows = problem.rows_of(spread_indices(problem.variables.size(), simd::kPanelRows));
  const pairwise::KernelPanels panels(problem.kernel, problem.rows, rows);
  Matrix kernel(rows.size(), panels.padded_rows());
  panels.values(problem.rows, rows, kernel[0], context);
  Values distances;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const double distance = kernel[i][i] + kernel[j][j] - 2 * kernel[i][j];
      if (distance > 1e-14 * kernel[i][i]) distances.push_back(distance / 2);
    }
  }
  return distances.empty() ? mean(problem.rows.diagonal) : quantile(distances, 0.5);
}

Indices without(IndexSpan all, IndexSpan part) {
  Indices rest;
  std::set_difference(all.begin(), all.end(), part.begin(), part.end(), std::back_inserter(rest));
  return rest;
}

// Solves one level of the hierarchy.
class Level {
 public:
  Level(const DualProblem& problem, const SolverOptions& options, double spread,
        SolverSummary& summary, Context& context)
      : problem_(problem),
        options_(options),
        spread_(spread),
        summary_(summary),
        context_(context),
        all_(all_indices(problem.variables.size())),
        block_(problem) {}

  // Leaves the gradient valid for the returned variables only.
  Indices first_round() {
    const Indices active = start();
    for (Index i : all_) point_.gradient[i] = problem_.variables[i].linear;
    add_products(problem_, all_, point_.coefficients, active);
    optimise(active);
    return active;
  }

  Solution solve() {
    add_products(problem_, all_, point_.coefficients, without(all_, first_round()));
    Survey state = survey(problem_, point_, all_);
    while (unfinished(state)) {
      const Indices active = select_working_set(problem_, point_, all_, next_active_count(state));
      change(active, all_, [&] { optimise(active); });
      state = survey(problem_, point_, all_);
    }
    // Small problems cost next to nothing to finish exactly.
    if (all_.size() <= kSmallestBlock && summary_.stop_reason == StopReason::kConverged) {
      summary_.steps += block_.solve(all_, rounding_floor(state),
                                     std::min(100 * all_.size(), steps_left()), point_, context_);
      state = survey(problem_, point_, all_);
    }
    return {std::move(point_), state, summary_};
  }

 private:
  // Sets a feasible point, and returns the variables likely to change.
  Indices start() {
    for (const Variable& variable : problem_.variables) point_.gradient.push_back(variable.linear);
    if (all_.size() <= 2 * kSmallestBlock) {
      point_.coefficients = fill_boxes(problem_, point_.gradient, least_masses(problem_));
      return all_;
    }
    const DualProblem coarse = coarsen(problem_, kCoarsening);
    const SolverOptions rough{std::max(options_.tolerance, kCoarseTolerance), options_.relative,
                              options_.max_steps};
    Level level(coarse, rough, spread_, summary_, context_);
    level.first_round();
    summary_.stop_reason = StopReason::kConverged;
    const Iterate& guide = level.point_;
    add_products(coarse, level.all_, guide.coefficients, all_);
    point_.coefficients =
        fill_boxes(problem_, point_.gradient, masses_of(coarse, guide.coefficients));
    const Survey shape = survey(coarse, guide, level.all_);
    const double count =
        kSmallestBlock +
        kCoarsening *
            (WA * std::min(shape.nonzero, level.all_.size() - shape.nonzero) + WF * shape.free);
    if (VB)
      std::printf("n %zu coarse nz %zu free %zu active %.0f steps %zu evals %.3g\n", all_.size(),
                  shape.nonzero, shape.free, count, summary_.steps, summary_.kernel_evaluations);
    return select_working_set(problem_, point_, all_, static_cast<std::size_t>(count));
  }

  std::size_t next_active_count(const Survey& state) {
    ++rounds_;
    return static_cast<std::size_t>((kSmallestBlock + W2 * state.free) * rounds_);
  }

  void optimise(IndexSpan active) {
    Survey state = survey(problem_, point_, active);
    int blocks = 0;
    for (; unfinished(state); state = survey(problem_, point_, active)) {
      const auto size = std::min<std::size_t>(kSmallestBlock + BF * state.free, kLargestBlock);
      const Indices block = select_working_set(problem_, point_, active, size);
      // Precision in one block is wasted while the others can still undo it.
      const double goal = std::max(tolerance(state) * 0.9,
                                   block.size() == active.size() ? 0 : IT * state.violation());
      const bool moved = change(block, active, [&] {
        summary_.steps +=
            block_.solve(block, goal, std::min(steps_left(), 100 * block.size()), point_, context_);
      });
      summary_.kernel_evaluations += square(block.size());
      if (!moved && steps_left() > 0) summary_.stop_reason = StopReason::kStalled;
      ++blocks;
    }
    if (VB)
      std::printf("  active %zu blocks %d free %zu steps %zu evals %.3g\n", active.size(), blocks,
                  state.free, summary_.steps, summary_.kernel_evaluations);
  }

  // Runs `work`, which may move the `movers` and keeps their gradients, then brings the gradients
  // of the rest of `scope` up to date. Returns whether anything moved.
  template <class Work>
  bool change(IndexSpan movers, IndexSpan scope, Work work) {
    Values moves = gather(point_.coefficients, movers);
    work();
    for (std::size_t i = 0; i < movers.size(); ++i)
      moves[i] = point_.coefficients[movers[i]] - moves[i];
    add_products(problem_, movers, moves, without(scope, movers));
    return std::any_of(moves.begin(), moves.end(), [](double move) { return move != 0; });
  }

  // gradient[targets] += K(targets, sources) weights. `sources` are variables of `owner`.
  void add_products(const DualProblem& owner, IndexSpan sources, ValueSpan weights,
                    IndexSpan targets) {
    Indices rows;
    Values nonzero;
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (weights[i] == 0) continue;
      rows.push_back(owner.variables[sources[i]].row);
      nonzero.push_back(weights[i]);
    }
    if (rows.empty() || targets.empty()) return;
    const pairwise::KernelExpansion expansion(problem_.kernel, problem_.rows, rows, nonzero);
    const Values products = expansion.at(problem_.rows, problem_.rows_of(targets), context_);
    for (std::size_t i = 0; i < targets.size(); ++i) point_.gradient[targets[i]] += products[i];
    summary_.kernel_evaluations += static_cast<double>(expansion.cost()) * targets.size();
  }

  bool unfinished(const Survey& state) {
    if (state.violation() <= tolerance(state)) return false;
    if (steps_left() == 0) summary_.stop_reason = StopReason::kStepLimit;
    return summary_.stop_reason == StopReason::kConverged;
  }

  double tolerance(const Survey& state) const {
    double unit = options_.relative ? spread_ : 1;
    if (options_.relative && problem_.kernel.kind == pairwise::KernelKind::kRbf) {
      unit = std::min(unit, state.typical_product);
    }
    return std::max(options_.tolerance * unit, rounding_floor(state));
  }

  // Gradients cannot be told apart more finely than this.
  double rounding_floor(const Survey& state) const {
    return 1e-14 * (state.typical_product + spread_);
  }

  std::size_t steps_left() const { return options_.max_steps - summary_.steps; }

  const DualProblem& problem_;
  const SolverOptions options_;
  const double spread_;
  SolverSummary& summary_;
  Context& context_;
  const Indices all_;
  BlockSmo block_;
  Iterate point_;
  std::size_t rounds_ = 0;
};

}  // namespace

Solution solve(const DualProblem& problem, const SolverOptions& options, Context& context) {
  require(!problem.variables.empty(), "The problem has no variables.");
  require(options.tolerance > 0, "tol must be positive.");
  validate(problem);
  SolverOptions bounded = options;
  if (bounded.max_steps == 0)
    bounded.max_steps = std::max<std::size_t>(10'000'000, 100 * problem.variables.size());
  SolverSummary summary;
  const Progress progress(context, "solving", 1);
  return Level(problem, bounded, typical_spread(problem, context), summary, context).solve();
}

}  // namespace outskirts::solver
