#include "bindings/convert.hpp"
#include "outskirts/forest/extra_trees.hpp"
#include "outskirts/forest/isolation_forest.hpp"

namespace outskirts::bindings {
namespace {

using forest::ExtraTrees;
using forest::IsolationForest;

const Area area("forest", [](py::module_& module) {
  bind_model<IsolationForest, Scorer>(module, "IsolationForest");
  module.def("fit_isolation_forest", [](const Array& X, const IndexArray& usable, std::size_t trees,
                                        std::size_t most_rows, std::uint64_t seed, const Run& run) {
    const RowsView rows = rows_of(X);
    const Indices picks = indices_of(usable);
    return to_tuple(released(run, [&](Context& context) {
      return IsolationForest::fit(rows, picks, all_indices(rows.rows), {trees, most_rows, seed},
                                  context);
    }));
  });
  bind_model<ExtraTrees, Scorer>(module, "ExtraTrees");
  module.def("fit_extra_trees", [](const Array& X, const IndexArray& flagged, std::size_t trees,
                                   double column_share, std::size_t least_leaf_rows,
                                   std::size_t most_leaves, std::size_t most_rows,
                                   std::uint64_t seed, const Run& run) {
    const RowsView rows = rows_of(X);
    const Indices flags = indices_of(flagged);
    forest::ExtraTreesFit fit = released(run, [&](Context& context) {
      return ExtraTrees::fit(rows, flags,
                             {trees, column_share, least_leaf_rows, most_leaves, most_rows, seed},
                             context);
    });
    return py::make_tuple(std::move(fit.model), to_array(std::move(fit.out_of_bag)),
                          to_array(std::move(fit.relevances)));
  });
});

}  // namespace
}  // namespace outskirts::bindings
