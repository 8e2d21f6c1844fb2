#include "bindings/convert.hpp"
#include "outskirts/neighbors/local_outlier_factor.hpp"
#include "outskirts/neighbors/nearest_rows.hpp"

namespace outskirts::bindings {
namespace {

using neighbors::LocalOutlierFactor;
using neighbors::LofOptions;

const Area area("neighbors", [](py::module_& module) {
  py::class_<LofOptions>(module, "LofOptions")
      .def(py::init<std::size_t, pairwise::Kernel, double>());
  bind_model<LocalOutlierFactor, Scorer>(module, "LocalOutlierFactor");
  module.def("fit_lof", [](const Array& X, const LofOptions& options, const Run& run) {
    const RowsView rows = rows_of(X);
    return to_tuple(released(
        run, [&](Context& context) { return LocalOutlierFactor::fit(rows, options, context); }));
  });
  module.def("nearest_rows", [](const Array& X, const std::optional<Array>& queries, std::size_t k,
                                const Run& run) {
    const RowsView rows = rows_of(X), targets = queries ? rows_of(*queries) : rows;
    neighbors::NearestRows found = released(run, [&](Context& context) {
      return queries ? neighbors::nearest_rows(rows, targets, k, context)
                     : neighbors::nearest_other_rows(rows, k, context);
    });
    return py::make_tuple(to_array(std::move(found.distances)),
                          to_array(found.rows).reshape({targets.rows, k}));
  });
});

}  // namespace
}  // namespace outskirts::bindings
