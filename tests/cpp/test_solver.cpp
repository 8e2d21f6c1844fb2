#include <algorithm>

#include "harness.hpp"
#include "outskirts/base/statistics.hpp"
#include "outskirts/detectors/svdd.hpp"

using namespace outskirts;
using pairwise::Kernel;
using enum pairwise::KernelKind;

namespace {

const Kernel kKernels[] = {{kRbf, 0.3}, {kLinear}, {kPolynomial, 0.1, 3, 1}};

double kernel_sum(const Kernel& kernel, RowsView rows, const Values& weights, const double* query) {
  double total = 0;
  for (std::size_t i = 0; i < rows.rows; ++i) {
    if (weights[i] == 0) continue;
    const double product = dot(rows[i], query, rows.columns);
    const double gap = squared_distance(rows[i], query, rows.columns);
    total += weights[i] * (kernel.kind == kRbf ? std::exp(-kernel.gamma * gap)
                           : kernel.kind == kLinear
                               ? product
                               : std::pow(kernel.gamma * product + kernel.coef0, kernel.degree));
  }
  return total;
}

void check_optimal(const Kernel& kernel, const Matrix& rows, double box) {
  Context context(3);
  const auto embedded = pairwise::KernelSpace::exact(kernel, rows).embed(rows);
  solver::DualProblem problem{embedded, kernel, {}, {1.25, -0.25}};
  for (Index row = 0; row < rows.rows; ++row) {
    const Index group = row % 10 == 0;
    problem.variables.push_back(
        {row, group, group ? -box : 0, group ? 0 : box, -embedded.diagonal[row] / 2});
  }
  const solver::Solution solution = solver::solve(problem, {1e-6, false}, context);
  CHECK(solution.summary.stop_reason == solver::StopReason::kConverged);

  const Values& b = solution.point.coefficients;
  for (Index group : {0, 1}) {
    double total = 0, lowest_riser = INFINITY, highest_faller = -INFINITY;
    for (const solver::Variable& v : problem.variables) {
      if (v.group != group) continue;
      const double gradient = kernel_sum(kernel, rows, b, rows[v.row]) + v.linear;
      CHECK(close(solution.point.gradient[v.row], gradient, 1e-8));
      CHECK(v.lower <= b[v.row] && b[v.row] <= v.upper);
      total += b[v.row];
      if (b[v.row] < v.upper) lowest_riser = std::min(lowest_riser, gradient);
      if (b[v.row] > v.lower) highest_faller = std::max(highest_faller, gradient);
    }
    CHECK(close(total, problem.totals[group]));
    CHECK(highest_faller - lowest_riser < 2e-6);
  }
}

}  // namespace

TEST(kernel_sums_equal_brute_force_at_every_tile_edge) {
  Context context(3);
  for (const Kernel& kernel : kKernels) {
    for (std::size_t count : {1, 7, 33, 257}) {
      for (std::size_t columns : {1, 5, 37}) {
        const Matrix rows = normal_rows(count, columns), queries = normal_rows(19, columns, 1);
        const Values weights = normal_rows(count, 1, 2).cells;
        const auto space = pairwise::KernelSpace::exact(kernel, rows);
        const Values sums =
            pairwise::KernelExpansion(kernel, space.embed(rows), all_indices(count), weights)
                .at(space.embed(queries), context);
        for (std::size_t q = 0; q < queries.rows; ++q) {
          CHECK(close(sums[q], kernel_sum(kernel, rows, weights, queries[q])));
        }
      }
    }
  }
}

TEST(the_solution_meets_the_kkt_conditions_for_each_kernel) {
  for (const Kernel& kernel : kKernels) check_optimal(kernel, normal_rows(300, 4), 0.03);
}

TEST(the_solution_meets_the_kkt_conditions_beyond_one_block) {
  check_optimal(kKernels[0], normal_rows(5000, 3), 0.004);
}

TEST(the_smallest_linear_sphere_around_a_square_is_its_circumcircle) {
  Matrix rows(5, 2);
  rows.cells = {0, 0, 2, 0, 0, 2, 2, 2, 1, 1.5};
  detectors::SvddOptions options;
  options.kernel.kind = kLinear;
  options.cost = 1;
  Context context;
  const auto fit = detectors::Svdd::fit(rows, {Values(5, 1), Values(5, 0)}, options, context);
  CHECK(close(fit.squared_radius, 2, 1e-4) && close(sum(fit.coefficients), 1));
  CHECK(close(fit.model.score(rows, context)[4], 0.25, 1e-4));
}
