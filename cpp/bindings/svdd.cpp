#include "outskirts/detectors/svdd.hpp"

#include "bindings/convert.hpp"

namespace outskirts::bindings {
namespace {

using detectors::Svdd;
using detectors::SvddFit;
using pairwise::Kernel;
using solver::SolverSummary;

SvddFit fit(const Array& X, const Array& normal, const Array& outlier, const Kernel& kernel,
            double nu, double outlier_nu, std::optional<double> cost, double margin,
            bool margin_may_narrow, double tolerance, std::size_t max_steps, const Run& run) {
  const RowsView rows = rows_of(X);
  const ValueSpan t = values_of(normal), n = values_of(outlier);
  return released(run, [&](Context& context) {
    return Svdd::fit(
        rows, {{t.begin(), t.end()}, {n.begin(), n.end()}},
        {kernel, nu, outlier_nu, cost, margin, {tolerance, true, max_steps}, margin_may_narrow},
        context);
  });
}

py::tuple solve_dual(const Array& X, const Kernel& kernel, const Array& lower, const Array& upper,
                     const std::optional<Array>& linear, const IndexArray& groups,
                     std::array<double, solver::kGroups> totals, double tolerance,
                     std::size_t max_steps, const Run& run) {
  const RowsView rows = rows_of(X);
  const ValueSpan lows = values_of(lower), highs = values_of(upper);
  const ValueSpan terms = linear ? values_of(*linear) : lows;
  const Indices group_of = indices_of(groups);
  for (std::size_t size : {lows.size(), highs.size(), terms.size(), group_of.size()}) {
    require(size == rows.rows, "Give one bound, linear term and group per row.");
  }
  solver::Solution solution = released(run, [&](Context& context) {
    const auto embedded = pairwise::KernelSpace::exact(kernel, rows).embed(rows);
    solver::DualProblem problem{embedded, kernel, {}, totals};
    for (Index row = 0; row < rows.rows; ++row) {
      problem.variables.push_back({row, group_of[row], lows[row], highs[row],
                                   linear ? terms[row] : -embedded.diagonal[row] / 2});
    }
    return solver::solve(problem, {tolerance, true, max_steps}, context);
  });
  return py::make_tuple(to_array(std::move(solution.point.coefficients)),
                        to_array(std::move(solution.point.gradient)), solution.summary);
}

const Area area("svdd", [](py::module_& module) {
  py::class_<SolverSummary>(module, "SolverSummary")
      .def_property_readonly("stop_reason",
                             [](const SolverSummary& summary) {
                               return std::array{"converged", "max_iter",
                                                 "stalled"}[static_cast<int>(summary.stop_reason)];
                             })
      .def_readonly("steps", &SolverSummary::steps)
      .def_readonly("kernel_evaluations", &SolverSummary::kernel_evaluations);
  bind_model<Svdd, Scorer>(module, "Svdd");
  py::class_<SvddFit>(module, "SvddFit")
      .def_property_readonly("model", [](const SvddFit& self) { return self.model; })
      .def_property_readonly("training_scores",
                             [](const SvddFit& self) { return to_array(self.training_scores); })
      .def_property_readonly("held_out_scores",
                             [](const SvddFit& self) { return to_array(self.held_out_scores); })
      .def_property_readonly("support", [](const SvddFit& self) { return to_array(self.support); })
      .def_property_readonly("coefficients",
                             [](const SvddFit& self) { return to_array(self.coefficients); })
      .def_readonly("squared_radius", &SvddFit::squared_radius)
      .def_readonly("threshold", &SvddFit::threshold)
      .def_readonly("margin", &SvddFit::margin)
      .def_readonly("objective", &SvddFit::objective)
      .def_readonly("summary", &SvddFit::summary);
  module.def("fit", fit);
  module.def("solve_dual", solve_dual);
  module.def("weights_from_likelihoods",
             [](const Array& likelihoods, const IndexArray& flagged, bool both) {
               using enum detectors::LikelihoodUse;
               auto weights = detectors::weights_from_likelihoods(
                   values_of(likelihoods), indices_of(flagged), both ? kBoth : kSingle);
               return py::make_tuple(to_array(std::move(weights.normal)),
                                     to_array(std::move(weights.outlier)));
             });
});

}  // namespace
}  // namespace outskirts::bindings
