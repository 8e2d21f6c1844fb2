#include "outskirts/detectors/pca.hpp"

#include "bindings/convert.hpp"
#include "outskirts/detectors/oversampling_pca.hpp"

namespace outskirts::bindings {
namespace {

using detectors::OversamplingPca;
using detectors::Pca;
using detectors::TameRows;

void bind_pca(py::module_& module) {
  bind_model<Pca, Scorer>(module, "Pca")
      .def_property_readonly("axes", [](const Pca& self) { return to_array(self.axes()); })
      .def_property_readonly("variance_shares",
                             [](const Pca& self) { return to_array(self.variance_shares()); });
  module.def("fit_pca", [](const Array& clipped, const IndexArray& wild, bool standardised,
                           const Array& scales, std::optional<std::size_t> components, double share,
                           std::uint64_t seed, const Run& run) {
    const RowsView rows = rows_of(clipped);
    const Indices changed = indices_of(wild);
    const ValueSpan units = values_of(scales);
    return to_tuple(released(run, [&](Context& context) {
      return detectors::fit_pca(TameRows(rows, changed, standardised), units,
                                {components, share, seed}, context);
    }));
  });
}

void bind_oversampling(py::module_& module) {
  bind_model<OversamplingPca, Scorer>(module, "OversamplingPca")
      .def_property_readonly("ratio", &OversamplingPca::ratio, kSelfOnly)
      .def_property_readonly("count", &OversamplingPca::count, kSelfOnly)
      .def_property_readonly("direction",
                             [](const OversamplingPca& self) { return to_array(self.direction()); })
      .def("extended", [](const OversamplingPca& self, const Array& X, const Array& clipped,
                          double threshold, const Run& run) {
        const RowsView rows = rows_of(X), tame = rows_of(clipped);
        return to_tuple(released(run, [&](Context& context) {
          Fitted<OversamplingPca> next{self, {}};
          next.training_scores = next.model.learn(rows, tame, threshold, context);
          return next;
        }));
      });
  module.def("fit_oversampling", [](const Array& X, const Array& clipped, const IndexArray& wild,
                                    bool standardised, std::optional<double> ratio, bool online,
                                    double clean, const Run& run) {
    const RowsView rows = rows_of(X);
    const RowsView pulled_in = rows_of(clipped);
    const Indices changed = indices_of(wild);
    auto fit = released(run, [&](Context& context) {
      const TameRows tame(pulled_in, changed, standardised);
      return detectors::fit_oversampling_pca(rows, tame, {ratio.value_or(0.1), online}, !ratio,
                                             clean, context);
    });
    return py::make_tuple(std::move(fit.model), to_array(std::move(fit.scores)), fit.threshold);
  });
}

const Area area("pca", [](py::module_& module) {
  bind_pca(module);
  bind_oversampling(module);
});

}  // namespace
}  // namespace outskirts::bindings
