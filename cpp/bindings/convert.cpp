#include "bindings/convert.hpp"

#include <cstring>
#include <memory>

namespace outskirts::bindings {
namespace {

void require_layout(const py::array& array, py::ssize_t dimensions, const char* message) {
  require(array.ndim() == dimensions, message);
  require(
      reinterpret_cast<std::uintptr_t>(array.data()) % array.itemsize() == 0 || array.size() == 0,
      "The array is not aligned in memory. Pass a copy of it.");
}

// Hands the vector's memory to NumPy.
template <class T>
py::array adopt(std::vector<T> values, std::vector<std::size_t> shape) {
  auto owned = std::make_unique<std::vector<T>>(std::move(values));
  const py::capsule owner(owned.get(),
                          [](void* vector) { delete static_cast<std::vector<T>*>(vector); });
  return py::array_t<T>(std::move(shape), owned.release()->data(), owner);
}

template <class T>
bool read_as(const py::handle& source, StateArray& target) {
  if (!py::isinstance<py::array_t<T, py::array::c_style>>(source)) return false;
  const auto array = py::reinterpret_borrow<py::array>(source);
  auto& values = target.emplace<std::vector<T>>(array.size());
  if (!values.empty()) std::memcpy(values.data(), array.data(), array.nbytes());
  return true;
}

}  // namespace

RowsView unchecked_rows_of(const Array& array) {
  require_layout(array, 2, "Expected a 2-D array of rows by columns.");
  const RowsView rows{array.data(), static_cast<std::size_t>(array.shape(0)),
                      static_cast<std::size_t>(array.shape(1))};
  require_rows(rows, 0);
  return rows;
}

RowsView rows_of(const Array& array) {
  const RowsView rows = unchecked_rows_of(array);
  require_finite(rows);
  return rows;
}

ValueSpan values_of(const Array& array) {
  require_layout(array, 1, "Expected a 1-D array.");
  return {array.data(), static_cast<std::size_t>(array.size())};
}

GridSpan grid_of(const Band& band) {
  auto [matrix, first, count] = band;
  require(py::isinstance<py::array_t<double, py::array::c_style>>(matrix) && matrix.writeable(),
          "Expected a C-ordered array of float64 that may be written to.");
  require_layout(matrix, 2, "Expected a 2-D array of rows by columns.");
  const std::size_t rows = matrix.shape(0), columns = matrix.shape(1);
  require(first <= columns && count <= columns - first,
          "The columns are past the end of the matrix.");
  return GridSpan{static_cast<double*>(matrix.mutable_data()), rows, columns, columns, 1}.band(
      first, count);
}

cells::Texts texts_of(const TextArrays& arrays) {
  const auto& [offsets, bytes] = arrays;
  require_layout(offsets, 1, "Expected a 1-D array of offsets.");
  return {{offsets.data(), static_cast<std::size_t>(offsets.size())},
          {reinterpret_cast<const char*>(bytes.data()), static_cast<std::size_t>(bytes.size())}};
}

std::span<const std::int64_t> wholes_of(const IndexArray& array) {
  require_layout(array, 1, "Give the numbers as a 1-D array.");
  return {array.data(), static_cast<std::size_t>(array.size())};
}

Indices indices_of(const IndexArray& array) {
  require_layout(array, 1, "Expected a 1-D array of positions.");
  return {array.data(), array.data() + array.size()};
}

py::array to_array(Values values) {
  const std::size_t size = values.size();
  return adopt(std::move(values), {size});
}

py::array to_array(Matrix matrix) {
  return adopt(std::move(matrix.cells), {matrix.rows, matrix.columns});
}

py::array to_array(const Indices& indices) {
  return adopt(std::vector<std::int64_t>(indices.begin(), indices.end()), {indices.size()});
}

py::dict to_dict(State state) {
  py::dict arrays;
  for (auto& [name, array] : state) {
    arrays[py::str(name)] = std::visit(
        [](auto& values) {
          const std::size_t size = values.size();
          return adopt(std::move(values), {size});
        },
        array);
  }
  return arrays;
}

State to_state(const py::dict& arrays) {
  State state;
  for (const auto& [name, array] : arrays) {
    StateArray& target = state[py::str(name)];
    require(read_as<double>(array, target) || read_as<float>(array, target) ||
                read_as<std::int64_t>(array, target) || read_as<std::uint32_t>(array, target),
            "A model's field is not an array of a stored type.");
  }
  return state;
}

}  // namespace outskirts::bindings
