#include "bindings/convert.hpp"
#include "outskirts/likelihood/cluster_shares.hpp"
#include "outskirts/likelihood/forest_votes.hpp"

namespace outskirts::bindings {
namespace {

template <class Setting>
auto on_flags(Values (*estimate)(RowsView, IndexSpan, Setting, Context&)) {
  return [estimate](const Array& X, const IndexArray& flagged, Setting setting, const Run& run) {
    const RowsView rows = rows_of(X);
    const Indices flags = indices_of(flagged);
    return to_array(
        released(run, [&](Context& context) { return estimate(rows, flags, setting, context); }));
  };
}

const Area area("likelihood", [](py::module_& module) {
  module.def("from_forest", on_flags(likelihood::from_forest));
  module.def("from_kernel_kmeans", on_flags(likelihood::from_kernel_kmeans));
  module.def("from_kernel_lof", on_flags(likelihood::from_kernel_lof));
});

}  // namespace
}  // namespace outskirts::bindings
