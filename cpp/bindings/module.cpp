#include <map>
#include <string>

#include "bindings/convert.hpp"
#include "outskirts/base/thread_count.hpp"
#include "outskirts/simd/kernels.hpp"

namespace outskirts::bindings {
namespace {

auto& areas() {
  static std::map<std::string, void (*)(py::module_&)> registered;
  return registered;
}

py::dict build_info() {
  py::list supported;
  for (auto table = simd::supported_kernels(); *table; ++table) supported.append((*table)->name);
  return py::dict(py::arg("simd") = simd::kernels().name, py::arg("simd_supported") = supported,
                  py::arg("threads") = available_threads(), py::arg("compiler") = __VERSION__);
}

}  // namespace

Area::Area(const char* name, void (*bind)(py::module_&)) { areas()[name] = bind; }

PYBIND11_MODULE(_core, module) {
  py::register_local_exception<Cancelled>(module, "Cancelled", PyExc_RuntimeError).doc() =
      R"(Raised when a `progress` callback returns False. The estimator stays as it was.

Examples
--------
>>> import outskirts
>>> try:
...     outskirts.scan({"x": [1.5, 2.5, 9.0]}, progress=lambda stage, fraction: False)
... except outskirts.Cancelled:
...     print("stopped")
stopped
)";
  available_threads();  // reads OMP_NUM_THREADS now, before the host can set it for its children
  module.def("build_info", build_info);
  py::class_<Scorer>(module, "Scorer")
      .def_property_readonly("columns", &Scorer::columns, kSelfOnly)
      .def("score", [](const Scorer& model, const Array& X, const Run& run) {
        const RowsView rows = rows_of(X);
        return to_array(
            released(run, [&](Context& context) { return model.score(rows, context); }));
      });
  for (const auto& [name, bind] : areas()) {
    py::module_ area = module.def_submodule(name.c_str());
    bind(area);
  }
}

}  // namespace outskirts::bindings
