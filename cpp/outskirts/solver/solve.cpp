#include "outskirts/solver/solve.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/pairwise/kernel_panels.hpp"
#include "outskirts/solver/descent.hpp"
#include "outskirts/solver/multilevel.hpp"

namespace outskirts::solver {
namespace {

// Problems up to this size are solved from scratch, and to the last digits.
constexpr std::size_t kSmallProblem = 320;
constexpr double kCoarseTolerance = 1e-2;
// What single precision leaves of the tolerance, for its own rounding.
constexpr double kRoughShare = 0.8;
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

// Whether single precision tells gradients apart at the goal's tolerance. Its error grows with the
// coefficients' total size.
bool narrow_suffices(const DualProblem& problem, const Goal& goal) {
  double lowers = 0, uppers = 0;
  for (const Variable& variable : problem.variables) {
    lowers -= variable.lower;
    uppers += variable.upper;
  }
  const double size =
      std::abs(problem.totals[0] + problem.totals[1]) + 2 * std::min(lowers, uppers);
  return problem.kernel.kind == pairwise::KernelKind::kRbf && size < 1e6 &&
         goal.options.tolerance * (goal.options.relative ? goal.spread : 1) >
             pairwise::kNarrowError * size;
}

Values linear_terms(const DualProblem& problem) {
  Values terms(problem.variables.size());
  std::ranges::transform(problem.variables, terms.begin(), &Variable::linear);
  return terms;
}

class Solver {
 public:
  Solver(const DualProblem& problem, const SolverOptions& options, Context& context)
      : problem_(problem),
        context_(context),
        all_(all_indices(problem.variables.size())),
        goal_{options, typical_spread(problem, context)},
        coarse_goal_(goal_),
        exact_(problem, problem.rows, goal_, point_, summary_, context) {
    coarse_goal_.options.tolerance = std::max(options.tolerance, kCoarseTolerance);
    if (all_.size() <= kSmallProblem || !narrow_suffices(problem, coarse_goal_)) return;
    narrow_rows_ = pairwise::narrowed(problem.rows, context);
    Goal rough = goal_;
    rough.options.tolerance *= kRoughShare;
    rough.options.max_steps /= 2;
    if (narrow_suffices(problem, goal_)) {
      rough_.emplace(problem, *narrow_rows_, rough, point_, summary_, context);
    }
  }

  Solution solve(Progress& progress) {
    const Indices first = narrow_rows_ ? start(problem_, *narrow_rows_, point_)
                                       : start(problem_, problem_.rows, point_);
    exact_.add_products(problem_, all_, point_.coefficients, first);
    optimise(first);
    // Most of the time goes into this one pass over the variables that were not active.
    const Indices rest = without(all_, first);
    const std::size_t pieces = rest.size() > 50'000 ? kProgressSteps - 2 : 1;
    for (std::size_t piece = 0; piece < pieces; ++piece) {
      progress.advance();
      const std::size_t begin = rest.size() * piece / pieces,
                        end = rest.size() * (piece + 1) / pieces;
      exact_.add_products(problem_, all_, point_.coefficients,
                          IndexSpan(rest).subspan(begin, end - begin));
    }
    Survey state = survey(problem_, point_, all_);
    for (std::size_t round = 1; exact_.unfinished(state); ++round) {
      const Indices active =
          select_working_set(problem_, point_, all_, (kSmallestBlock + 4 * state.free) * round);
      Values earlier = gather(point_.coefficients, active);
      optimise(active);
      exact_.catch_up(active, std::move(earlier), without(all_, active));
      state = survey(problem_, point_, all_);
    }
    // Small problems cost next to nothing to finish exactly.
    if (all_.size() <= kSmallProblem && summary_.stop_reason == StopReason::kConverged) {
      exact_.polish(all_, state);
      state = survey(problem_, point_, all_);
    }
    return {std::move(point_), state, summary_};
  }

 private:
  // Sets feasible coefficients, and a gradient of the linear terms alone. Returns the variables
  // likely to change.
  template <class Real>
  Indices start(const DualProblem& level, const pairwise::EmbeddedIn<Real>& rows, Iterate& point) {
    const Indices all = all_indices(level.variables.size());
    point.gradient = linear_terms(level);
    if (all.size() <= kSmallProblem) {
      point.coefficients = fill_boxes(level, point.gradient, least_masses(level));
      return all;
    }
    const std::size_t step = all.size() > 10'000 ? 8 : 4;
    const DualProblem coarse = coarsen(level, step);
    const Indices sampled = all_indices(coarse.variables.size());
    Iterate guide;
    const Indices unsettled = start(coarse, rows, guide);
    Descent descent(coarse, rows, coarse_goal_, guide, summary_, context_);
    descent.add_products(coarse, sampled, guide.coefficients, unsettled);
    descent.optimise(unsettled);
    summary_.stop_reason = StopReason::kConverged;

    Descent(level, rows, coarse_goal_, point, summary_, context_)
        .add_products(coarse, sampled, guide.coefficients, all);
    point.coefficients = fill_boxes(level, point.gradient, masses_of(coarse, guide.coefficients));
    const Survey shape = survey(coarse, guide, sampled);
    const std::size_t near_boundary =
        std::min(shape.nonzero, sampled.size() - shape.nonzero) + shape.free;
    const Indices active =
        select_working_set(level, point, all, 2 * kSmallestBlock + step * near_boundary);
    point.gradient = linear_terms(level);
    return active;
  }

  // Single precision only proposes coefficients. The gradients that judge them are exact.
  void optimise(IndexSpan active) {
    if (rough_) {
      Values coefficients = gather(point_.coefficients, active);
      const Values gradient = gather(point_.gradient, active);
      rough_->optimise(active);
      summary_.stop_reason = StopReason::kConverged;
      for (std::size_t i = 0; i < active.size(); ++i) point_.gradient[active[i]] = gradient[i];
      exact_.catch_up(active, std::move(coefficients), active);
    }
    exact_.optimise(active);
  }

  const DualProblem& problem_;
  Context& context_;
  const Indices all_;
  Goal goal_, coarse_goal_;
  Iterate point_;
  SolverSummary summary_;
  Descent<double> exact_;
  std::optional<pairwise::EmbeddedIn<float>> narrow_rows_;
  std::optional<Descent<float>> rough_;
};

}  // namespace

Solution solve(const DualProblem& problem, const SolverOptions& options, Context& context) {
  require(!problem.variables.empty(), "The problem has no variables.");
  require(options.tolerance > 0, "tol must be positive.");
  validate(problem);
  SolverOptions bounded = options;
  if (bounded.max_steps == 0)
    bounded.max_steps = std::max<std::size_t>(10'000'000, 100 * problem.variables.size());
  const Crew crew(context);
  Progress progress(context, "solving", kProgressSteps);
  return Solver(problem, bounded, context).solve(progress);
}

}  // namespace outskirts::solver
