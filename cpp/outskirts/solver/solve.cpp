#include "outskirts/solver/solve.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/pairwise/kernel_panels.hpp"
#include "outskirts/solver/block_smo.hpp"
#include "outskirts/solver/multilevel.hpp"

namespace outskirts::solver {
namespace {

constexpr std::size_t kSmallestBlock = 160;
constexpr std::size_t kLargestBlock = 1536;
// Problems up to this size are solved from scratch, and to the last digits.
constexpr std::size_t kSmallProblem = 320;
constexpr double kCoarseTolerance = 1e-2;
// Precision in one part is wasted while the other parts can still undo it, so a part is solved
// only until this share of the violation is left.
constexpr double kPartialReduction = 0.05;
constexpr std::size_t kProgressSteps = 10;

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

  Solution solve(Progress& progress) {
    // Most of the time goes into this one pass over the variables that were not active.
    const Indices rest = without(all_, first_round());
    const std::size_t pieces = rest.size() > 50'000 ? kProgressSteps - 2 : 1;
    for (std::size_t piece = 0; piece < pieces; ++piece) {
      progress.advance();
      const std::size_t begin = rest.size() * piece / pieces,
                        end = rest.size() * (piece + 1) / pieces;
      add_products(problem_, all_, point_.coefficients,
                   IndexSpan(rest).subspan(begin, end - begin));
    }
    Survey state = survey(problem_, point_, all_);
    while (unfinished(state)) {
      const Indices active = select_working_set(problem_, point_, all_, next_active_count(state));
      change(active, all_, [&] { optimise(active); });
      state = survey(problem_, point_, all_);
    }
    // Small problems cost next to nothing to finish exactly.
    if (all_.size() <= kSmallProblem && summary_.stop_reason == StopReason::kConverged) {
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
    if (all_.size() <= kSmallProblem) {
      point_.coefficients = fill_boxes(problem_, point_.gradient, least_masses(problem_));
      return all_;
    }
    const std::size_t step = all_.size() > 10'000 ? 8 : 4;
    const DualProblem coarse = coarsen(problem_, step);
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
    const std::size_t near_boundary =
        std::min(shape.nonzero, level.all_.size() - shape.nonzero) + shape.free;
    return select_working_set(problem_, point_, all_, 2 * kSmallestBlock + step * near_boundary);
  }

  std::size_t next_active_count(const Survey& state) {
    ++rounds_;
    return (kSmallestBlock + 4 * state.free) * rounds_;
  }

  // Until the violation among the `active` variables is within the tolerance, or `enough`.
  void optimise(IndexSpan active, double enough = 0) {
    for (Survey state = survey(problem_, point_, active);
         state.violation() > enough && unfinished(state);
         state = survey(problem_, point_, active)) {
      const std::size_t wanted = kSmallestBlock + 3 * state.free / 2;
      if (wanted > kLargestBlock && 3 * wanted < 2 * active.size()) {
        // The free variables span many blocks, so the others sit out those blocks' updates.
        const Indices part = select_working_set(problem_, point_, active, wanted);
        const double goal = std::max(enough, kPartialReduction * state.violation());
        // The part's own tolerance is a little different, and may leave it nothing to do.
        if (change(part, active, [&] { optimise(part, goal); })) continue;
      }
      optimise_block(active, std::min(wanted, kLargestBlock), state);
    }
  }

  void optimise_block(IndexSpan active, std::size_t size, const Survey& state) {
    const Indices block = select_working_set(problem_, point_, active, size);
    const double goal =
        std::max(tolerance(state) * 0.9,
                 block.size() == active.size() ? 0 : kPartialReduction * state.violation());
    const bool moved = change(block, active, [&] {
      summary_.steps +=
          block_.solve(block, goal, std::min(steps_left(), 100 * block.size()), point_, context_);
    });
    summary_.kernel_evaluations += square(block.size());
    if (!moved && steps_left() > 0) summary_.stop_reason = StopReason::kStalled;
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
      unit = std::min({unit, std::sqrt(unit * state.typical_product), 100 * state.typical_product});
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
  Progress progress(context, "solving", kProgressSteps);
  return Level(problem, bounded, typical_spread(problem, context), summary, context)
      .solve(progress);
}

}  // namespace outskirts::solver
