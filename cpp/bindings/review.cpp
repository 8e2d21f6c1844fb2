#include "bindings/convert.hpp"
#include "outskirts/base/errors.hpp"
#include "outskirts/review/picker.hpp"
#include "outskirts/review/sample_bound.hpp"

namespace outskirts::bindings {
namespace {

using review::Picker;
using Mask = ArrayOf<bool>;
// The rows that have verdicts, the oldest first, and whether each is a find.
using VerdictArrays = std::pair<IndexArray, Mask>;

std::span<const bool> mask_of(const Mask& mask) {
  require(mask.ndim() == 1, "A mask must have one dimension.");
  return {mask.data(), static_cast<std::size_t>(mask.size())};
}

review::Verdicts verdicts_of(const VerdictArrays& arrays) {
  const Indices rows = indices_of(arrays.first);
  const std::span<const bool> are_finds = mask_of(arrays.second);
  require(rows.size() == are_finds.size(), "Give one verdict per row.");
  review::Verdicts verdicts;
  for (std::size_t i = 0; i < rows.size(); ++i) verdicts.push_back({rows[i], are_finds[i]});
  return verdicts;
}

std::unique_ptr<Picker> picker_of(const Array& X, const Indices& categorical, const Array& scores,
                                  const Array& probabilities, const IndexArray& flagged,
                                  const IndexArray& cleared, const Array& keys, const Array& times,
                                  std::uint64_t seed, const Run& run) {
  const Indices flags = indices_of(flagged), normals = indices_of(cleared);
  const review::Scan scan{unchecked_rows_of(X),     categorical,     values_of(scores),
                          values_of(probabilities), flags,           normals,
                          unchecked_rows_of(keys),  values_of(times)};
  review::PickerOptions options;
  options.seed = seed;
  return released(
      run, [&](Context& context) { return std::make_unique<Picker>(scan, options, context); });
}

const Area area("review", [](py::module_& module) {
  py::class_<Picker>(module, "Picker")
      .def(py::init(&picker_of))
      .def("next",
           [](const Picker& picker, const VerdictArrays& arrays, const Mask& is_open,
              std::size_t count, const Run& run) {
             const review::Verdicts verdicts = verdicts_of(arrays);
             const std::span<const bool> open = mask_of(is_open);
             review::Picks picks = released(run, [&](Context& context) {
               return picker.next(verdicts, open, count, context);
             });
             return py::make_tuple(to_array(picks.rows), to_array(std::move(picks.chances)));
           })
      .def("probabilities_of",
           [](const Picker& picker, const IndexArray& rows, const VerdictArrays& arrays,
              const Run& run) {
             const review::Verdicts verdicts = verdicts_of(arrays);
             const Indices picks = indices_of(rows);
             return to_array(released(run, [&](Context& context) {
               return picker.probabilities_of(picks, verdicts, context);
             }));
           })
      .def("likeness_to",
           [](const Picker& picker, Index row, const IndexArray& others, const Run& run) {
             const Indices picks = indices_of(others);
             return to_array(released(
                 run, [&](Context& context) { return picker.likeness_to(row, picks, context); }));
           });
  module.def("most_outliers", [](std::size_t rows, const Mask& are_finds, double confidence) {
    return review::most_outliers(rows, mask_of(are_finds), confidence);
  });
});

}  // namespace
}  // namespace outskirts::bindings
