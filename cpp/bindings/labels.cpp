#include "bindings/convert.hpp"
#include "outskirts/labels/audit.hpp"

namespace outskirts::bindings {
namespace {

py::tuple audit(const Array& scores, const IndexArray& flagged, const IndexArray& cleared,
                const Array& weights, const IndexArray& groups, const Run& run) {
  const ValueSpan values = values_of(scores);
  const Indices flags = indices_of(flagged), normals = indices_of(cleared);
  const labels::Labels given{flags, normals, values_of(weights), indices_of(groups)};
  labels::Audit found =
      released(run, [&](Context& context) { return labels::audit(values, given, context); });
  const auto range = [](labels::Rate rate) { return std::vector{rate.low, rate.high}; };
  return py::make_tuple(to_array(std::move(found.posterior)),
                        to_array(std::move(found.normal_weights)), found.has_signal,
                        found.is_picked, range(found.wrong_flags), range(found.missed),
                        found.evidence_per_flag);
}

const Area area("labels", [](py::module_& module) { module.def("audit", audit); });

}  // namespace
}  // namespace outskirts::bindings
