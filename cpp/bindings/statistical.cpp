#include "bindings/convert.hpp"
#include "outskirts/detectors/convex_peeling.hpp"
#include "outskirts/detectors/gaussian.hpp"
#include "outskirts/detectors/gaussian_mixture.hpp"
#include "outskirts/detectors/kde.hpp"
#include "outskirts/detectors/knn.hpp"
#include "outskirts/detectors/regression.hpp"
#include "outskirts/detectors/univariate.hpp"

namespace outskirts::bindings {
namespace {

using namespace detectors;
using MaybeNumber = std::optional<double>;

// Calls `fit(rows, arguments..., context)` without the GIL.
template <class Fit, class... Arguments>
auto on_rows(const Array& X, const Run& run, Fit fit, Arguments&&... arguments) {
  const RowsView rows = rows_of(X);
  return released(run, [&](Context& context) { return fit(rows, arguments..., context); });
}

void bind_gaussian(py::module_& module) {
  py::class_<CovarianceOptions>(module, "CovarianceOptions")
      .def(py::init<bool, MaybeNumber, MaybeNumber, std::uint64_t>());
  bind_model<Gaussian, Scorer>(module, "Gaussian")
      .def_property_readonly("centre",
                             [](const Gaussian& self) { return to_array(self.centre()); });
  module.def("fit_gaussian", [](const Array& X, const CovarianceOptions& options, const Run& run) {
    CovarianceFit fit = on_rows(X, run, fit_covariance, options);
    return py::make_tuple(Gaussian(std::move(fit.shape)), to_array(fit.left_out_distances()),
                          to_array(std::move(fit.covariance)), to_array(fit.shares));
  });
  bind_model<Regression, Scorer>(module, "Regression")
      .def_property_readonly("residual_map", [](const Regression& self) {
        return py::make_tuple(to_array(self.residuals().origin()),
                              to_array(self.residuals().matrix()));
      });
  module.def("fit_regression",
             [](const Array& X, const CovarianceOptions& options, const Run& run) {
               return to_tuple(on_rows(X, run, Regression::fit, options));
             });
}

void bind_mixture(py::module_& module) {
  py::class_<MixtureOptions>(module, "MixtureOptions")
      .def(py::init<std::optional<std::size_t>, std::size_t, double, MaybeNumber, std::size_t,
                    std::size_t, double, std::uint64_t>());
  bind_model<GaussianMixture, Scorer>(module, "GaussianMixture")
      .def_property_readonly(
          "normal_components",
          [](const GaussianMixture& self) { return to_array(self.normal_components()); })
      .def_property_readonly(
          "components",
          [](const GaussianMixture& self) {
            py::list found;
            for (const auto& [moments, shape] : self.components()) {
              found.append(py::make_tuple(moments.weight, to_array(moments.mean),
                                          to_array(self.ridge().added_to(moments))));
            }
            return found;
          })
      .def("extended", [](const GaussianMixture& self, const Array& X, const Run& run) {
        return on_rows(
            X, run, [&](RowsView rows, Context& context) { return self.extended(rows, context); });
      });
  module.def("fit_mixture", [](const Array& X, const MixtureOptions& options, const Run& run) {
    MixtureFit fit = on_rows(X, run, GaussianMixture::fit, options);
    return py::make_tuple(std::move(fit.model), to_array(std::move(fit.training_scores)),
                          to_array(fit.criteria), fit.steps, fit.converged);
  });
}

void bind_univariate(py::module_& module) {
  py::enum_<ColumnTest>(module, "ColumnTest")
      .value("grubbs", ColumnTest::kGrubbs)
      .value("boxplot", ColumnTest::kBoxPlot)
      .value("mad", ColumnTest::kMad);
  bind_model<Univariate, Scorer>(module, "Univariate")
      .def(py::init([](const Array& X, ColumnTest test, const Run& run) {
        return on_rows(X, run, [&](RowsView rows, Context& context) {
          return Univariate(rows, test, context);
        });
      }))
      .def_property_readonly("rulers", [](const Univariate& self) {
        return py::make_tuple(to_array(self.lows()), to_array(self.highs()),
                              to_array(self.scales()));
      });
  module.def("left_out_grubbs", [](const Array& statistics) {
    return to_array(left_out_grubbs(values_of(statistics)));
  });
}

void bind_nonparametric(py::module_& module) {
  bind_model<Knn, Scorer>(module, "Knn");
  module.def("fit_knn",
             [](const Array& X, std::size_t k, bool averages, bool mahalanobis, const Run& run) {
               return to_tuple(on_rows(X, run, Knn::fit, KnnOptions{k, averages, mahalanobis}));
             });
  bind_model<Kde, Scorer>(module, "Kde");
  module.def("scott_bandwidth", [](const Array& X) { return scott_bandwidth(rows_of(X)); });
  module.def("fit_kde", [](const Array& X, double bandwidth, const Run& run) {
    return to_tuple(on_rows(X, run, Kde::fit, bandwidth));
  });
  bind_model<ConvexPeeling, Scorer>(module, "ConvexPeeling");
  module.def("fit_peeling", [](const Array& X, std::size_t planes, std::size_t rows_per_plane,
                               std::uint64_t seed, const Run& run) {
    Values depths;
    auto [model, scores] =
        on_rows(X, run, ConvexPeeling::fit, PeelingOptions{planes, rows_per_plane, seed}, depths);
    return py::make_tuple(std::move(model), to_array(std::move(scores)), to_array(depths));
  });
}

const Area area("statistical", [](py::module_& module) {
  bind_gaussian(module);
  bind_mixture(module);
  bind_univariate(module);
  bind_nonparametric(module);
});

}  // namespace
}  // namespace outskirts::bindings
