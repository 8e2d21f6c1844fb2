// NumPy arrays to and from the core's types, and models to and from their state.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "bindings/gil.hpp"
#include "outskirts/base/grid.hpp"
#include "outskirts/base/scorer.hpp"
#include "outskirts/base/state.hpp"
#include "outskirts/cells/format.hpp"

namespace outskirts::bindings {

namespace py = pybind11;

template <class T>
using ArrayOf = py::array_t<T, py::array::c_style | py::array::forcecast>;
using Array = ArrayOf<double>;
// NumPy's own type. A cast would copy, and pybind11 reports a failed copy as a TypeError.
using IndexArray = ArrayOf<std::int64_t>;
// An Arrow column of text: its offsets and its bytes.
using TextArrays = std::pair<ArrayOf<std::int64_t>, ArrayOf<std::uint8_t>>;

// Columns to write to: a matrix, the first of them, and their number.
using Band = std::tuple<py::array, std::size_t, std::size_t>;

// For a property that points at a method. Without it, pybind11 takes None for a null `this`.
inline constexpr py::pos_only kSelfOnly;

// Views last as long as the array. rows_of refuses cells that are not finite.
RowsView rows_of(const Array& array);
RowsView unchecked_rows_of(const Array& array);
ValueSpan values_of(const Array& array);
std::span<const std::int64_t> wholes_of(const IndexArray& array);
Indices indices_of(const IndexArray& array);
GridSpan grid_of(const Band& band);
cells::Texts texts_of(const TextArrays& arrays);

py::array to_array(Values values);
py::array to_array(Matrix matrix);
// As int64, which NumPy indexes with.
py::array to_array(const Indices& indices);

py::dict to_dict(State state);
State to_state(const py::dict& arrays);

// A model class with `state()`, `from_state()` and pickling. Its Python name is part of the saved
// format.
template <class Model, class... Bases>
py::class_<Model, Bases...> bind_model(py::module_& module, const char* name) {
  const auto save = [](const Model& model) { return to_dict(save_state(model)); };
  const auto load = [](const py::dict& arrays) { return load_state<Model>(to_state(arrays)); };
  return py::class_<Model, Bases...>(module, name)
      .def("state", save)
      .def_static("from_state", load)
      .def("__reduce__", [save](const Model& model) {
        const py::object restore =
            py::module_::import("outskirts._base.native").attr("restore_model");
        return py::make_tuple(restore, py::make_tuple(py::type::of<Model>(), save(model)));
      });
}

template <class Model>
py::tuple to_tuple(Fitted<Model> fitted) {
  return py::make_tuple(std::move(fitted.model), to_array(std::move(fitted.training_scores)));
}

// Each file of bindings declares one of these, and becomes the submodule `_core.<name>`.
struct Area {
  Area(const char* name, void (*bind)(py::module_&));
};

}  // namespace outskirts::bindings
