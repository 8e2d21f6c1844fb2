#include "bindings/convert.hpp"
#include "outskirts/pairwise/kernel_panels.hpp"

namespace outskirts::bindings {
namespace {

using pairwise::Kernel;

const Area area("pairwise", [](py::module_& module) {
  py::class_<Kernel>(module, "Kernel")
      .def(py::init([](int kind, double gamma, int degree, double coef0) {
        const Kernel kernel{static_cast<pairwise::KernelKind>(kind), gamma, degree, coef0};
        kernel.validate();
        return kernel;
      }));
  module.def("default_gamma", [](const Array& X, const Array& weights) {
    return pairwise::default_gamma(rows_of(X), values_of(weights));
  });
  module.def("kernel_sums", [](const Array& X, const Array& weights, const Array& queries,
                               const Kernel& kernel, const Run& run) {
    const RowsView rows = rows_of(X), targets = rows_of(queries);
    const ValueSpan factors = values_of(weights);
    require(factors.size() == rows.rows, "Give one weight per row.");
    return to_array(released(run, [&](Context& context) {
      const auto space = pairwise::KernelSpace::exact(kernel, rows);
      return pairwise::KernelExpansion(kernel, space.embed(rows), all_indices(rows.rows), factors)
          .at(space.embed(targets), context);
    }));
  });
  module.def("multiply_add_peak", [](std::size_t rounds) {
    require(rounds <= 100'000'000, "Give at most 100 million rounds: Ctrl-C cannot stop them.");
    double sink = 0.5;
    const ReleasedGil gil;
    return simd::kernels().multiply_add_peak(rounds, &sink);
  });
});

}  // namespace
}  // namespace outskirts::bindings
