#include "bindings/convert.hpp"
#include "outskirts/likelihood/forest_votes.hpp"
#include "outskirts/likelihood/label_noise.hpp"

namespace outskirts::bindings {
namespace {

const Area area("likelihood", [](py::module_& module) {
  module.def("audit_labels",
             [](const Array& scores, const IndexArray& flagged, const IndexArray& called_normal,
                const Array& weights, const Run& run) {
               const ValueSpan values = values_of(scores), factors = values_of(weights);
               const Indices flags = indices_of(flagged), normals = indices_of(called_normal);
               likelihood::LabelAudit audit = released(run, [&](Context& context) {
                 return likelihood::audit_labels(values, flags, normals, factors, context);
               });
               return py::make_tuple(to_array(std::move(audit.posterior)),
                                     to_array(std::move(audit.normal_weights)));
             });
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
