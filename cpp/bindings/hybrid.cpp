#include "outskirts/detectors/hybrid/hybrid.hpp"

#include "bindings/convert.hpp"
#include "outskirts/likelihood/forest_votes.hpp"
#include "outskirts/likelihood/label_noise.hpp"

namespace outskirts::bindings {
namespace {

using detectors::hybrid::Hybrid;

py::dict contributions(const Hybrid& model, const Array& prepared, const Run& run) {
  const RowsView rows = rows_of(prepared);
  auto parts = released(run, [&](Context& context) { return model.contributions(rows, context); });
  py::dict named;
  for (std::size_t m = 0; m < parts.size(); ++m) {
    named[model.part_names()[m]] = to_array(std::move(parts[m]));
  }
  return named;
}

const Area area("hybrid", [](py::module_& module) {
  bind_model<Hybrid, Scorer>(module, "Hybrid").def("contributions", contributions);
  module.def("fit", [](const features::Preparation& preparation, const Array& X,
                       const IndexArray& flagged, std::uint64_t seed, const Run& run) {
    const RowsView rows = unchecked_rows_of(X);
    const Indices flags = indices_of(flagged);
    auto fit = released(run, [&](Context& context) {
      return Hybrid::fit(preparation, rows, flags, seed, context);
    });
    return py::make_tuple(std::move(fit.model), to_array(std::move(fit.training_scores)),
                          to_array(std::move(fit.relevances)));
  });
  module.def("audit_labels", [](const Array& scores, const IndexArray& flagged,
                                const IndexArray& called_normal, const Run& run) {
    const ValueSpan values = values_of(scores);
    const Indices flags = indices_of(flagged), normals = indices_of(called_normal);
    likelihood::LabelAudit audit = released(run, [&](Context& context) {
      return likelihood::audit_labels(values, flags, normals, context);
    });
    return py::make_tuple(to_array(std::move(audit.posterior)),
                          to_array(std::move(audit.normal_weights)));
  });
  module.def("forest_likelihoods",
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
