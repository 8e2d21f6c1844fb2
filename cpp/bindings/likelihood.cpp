#include "bindings/convert.hpp"
#include "outskirts/likelihood/forest_votes.hpp"

namespace outskirts::bindings {
namespace {

const Area area("likelihood", [](py::module_& module) {
  module.def("from_forest",
             [](const Array& X, const IndexArray& flagged, std::uint64_t seed, const Run& run) {
               const RowsView rows = rows_of(X);
               const Indices flags = indices_of(flagged);
               return to_array(released(run, [&](Context& context) {
                 return likelihood::from_forest(rows, flags, seed, context);
               }));
             });
});

}  // namespace
}  // namespace outskirts::bindings
