#include "bindings/convert.hpp"
#include "outskirts/cluster/kernel_kmeans.hpp"
#include "outskirts/detectors/cbod.hpp"

namespace outskirts::bindings {
namespace {

using cluster::KernelKMeans;
using cluster::KernelKMeansOptions;
using cluster::OnePass;
using detectors::Cbod;

void bind_kernel_kmeans(py::module_& module) {
  py::class_<KernelKMeansOptions>(module, "KernelKMeansOptions")
      .def(py::init<std::size_t, pairwise::Kernel, std::size_t, std::size_t, std::size_t,
                    std::uint64_t>());
  bind_model<KernelKMeans>(module, "KernelKMeans")
      .def(py::init([](const Array& X, const KernelKMeansOptions& options, const Run& run) {
        const RowsView rows = rows_of(X);
        return released(run,
                        [&](Context& context) { return KernelKMeans(rows, options, context); });
      }))
      .def_property_readonly("iterations", &KernelKMeans::iterations, kSelfOnly)
      .def("assign", [](const KernelKMeans& self, const Array& X, const Run& run) {
        const RowsView rows = rows_of(X);
        const auto found =
            released(run, [&](Context& context) { return self.assign(rows, context); });
        return py::make_tuple(to_array(found.labels), found.inertia);
      });
}

void bind_one_pass(py::module_& module) {
  module.def("default_radius", [](const Array& X, const Indices& categorical, std::uint64_t seed) {
    return cluster::default_radius(rows_of(X), categorical, seed);
  });
  bind_model<OnePass>(module, "OnePass")
      .def(py::init(
          [](const Array& X, double radius, std::size_t max_clusters, Indices categorical) {
            return OnePass(unchecked_rows_of(X).columns,
                           {radius, max_clusters, std::move(categorical)});
          }))
      .def_property_readonly("radius", &OnePass::radius, kSelfOnly)
      .def_property_readonly("sizes", [](const OnePass& self) { return to_array(self.sizes()); })
      .def("extended",
           [](const OnePass& self, const Array& X, const Run& run) {
             const RowsView rows = rows_of(X);
             OnePass next = self;
             const Indices labels =
                 released(run, [&](Context& context) { return next.add(rows, context); });
             return py::make_tuple(std::move(next), to_array(labels));
           })
      .def("nearest", [](const OnePass& self, const Array& X, const Run& run) {
        const RowsView rows = rows_of(X);
        return to_array(
            released(run, [&](Context& context) { return self.nearest(rows, context); }));
      });
  bind_model<Cbod, Scorer>(module, "Cbod")
      .def(py::init(
          [](const OnePass& clustering, const Array& sample, const Array& X, const Run& run) {
            const RowsView earlier = rows_of(sample), added = rows_of(X);
            return released(
                run, [&](Context& context) { return Cbod(clustering, earlier, added, context); });
          }))
      .def_property_readonly("clustering", &Cbod::clustering, kSelfOnly)
      .def_property_readonly("factors", [](const Cbod& self) { return to_array(self.factors()); })
      .def_property_readonly("sample", [](const Cbod& self) { return to_array(self.sample()); })
      .def("threshold", [](const Cbod& self, double share, const Array& scores) {
        return self.threshold(share, values_of(scores));
      });
  module.def("cross_fitted_cbod",
             [](const OnePass& empty, const Array& X, std::uint64_t seed, const Run& run) {
               const RowsView rows = rows_of(X);
               return to_array(released(run, [&](Context& context) {
                 return detectors::cross_fitted_cbod(empty, rows, seed, context);
               }));
             });
}

const Area area("cluster", [](py::module_& module) {
  bind_kernel_kmeans(module);
  bind_one_pass(module);
});

}  // namespace
}  // namespace outskirts::bindings
