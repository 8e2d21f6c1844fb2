#include "bindings/convert.hpp"
#include "outskirts/base/free_memory.hpp"
#include "outskirts/tables/advice.hpp"
#include "outskirts/tables/census.hpp"
#include "outskirts/tables/even_rows.hpp"
#include "outskirts/tables/header.hpp"
#include "outskirts/tables/notation.hpp"
#include "outskirts/tables/row_sorter.hpp"
#include "outskirts/tables/whole_numbers.hpp"

namespace outskirts::bindings {
namespace {

using namespace tables;

py::tuple evened(const TextArrays& lines, const std::string& separator, char quote, bool escapes,
                 bool spans_lines, std::size_t most_cells, const Run& run) {
  const cells::Texts texts = texts_of(lines);
  const Dialect dialect{separator, quote, escapes, spans_lines};
  const EvenRows rows =
      released(run, [&](Context&) { return even_rows(texts, dialect, most_cells); });
  return py::make_tuple(py::bytes(rows.text), rows.separator, rows.width,
                        to_array(rows.first_lines), to_array(rows.counts), rows.misquoted,
                        rows.too_wide, rows.unfinished);
}

// For each column: whether the second reading holds, and a cell that is in doubt. With `learnt`
// readings, the columns are a new table's.
py::list readings(const std::vector<Census>& censuses, bool of_dates,
                  const std::optional<std::vector<bool>>& learnt) {
  std::vector<Evidence> columns;
  for (const Census& census : censuses) columns.push_back(of_dates ? census.order : census.decimal);
  const auto choices =
      learnt ? confirm_readings(columns, *learnt) : choose_readings(columns, !of_dates);
  py::list found;
  for (std::size_t i = 0; i < choices.size(); ++i) {
    found.append(
        py::make_tuple(choices[i].second, choices[i].is_doubtful ? columns[i].example : ""));
  }
  return found;
}

// A part is one value for all rows, a column, or a matrix.
void place(const std::vector<py::array_t<double>>& parts, const Band& band, const Run& run) {
  const GridSpan into = grid_of(band);
  std::vector<GridView> grids;
  for (const py::array_t<double>& part : parts) {
    std::size_t sizes[] = {into.rows, 1}, steps[] = {0, 0};
    require(part.ndim() <= 2 && reinterpret_cast<std::uintptr_t>(part.data()) % sizeof(double) == 0,
            "Expected an aligned array of at most two dimensions.");
    for (py::ssize_t axis = 0; axis < part.ndim(); ++axis) {
      require(part.strides(axis) >= 0 && part.strides(axis) % sizeof(double) == 0,
              "Expected an array that runs forwards, by whole cells.");
      sizes[axis] = part.shape(axis);
      steps[axis] = part.strides(axis) / sizeof(double);
    }
    grids.push_back(Grid<const double>{part.data(), sizes[0], sizes[1], steps[0], steps[1]});
  }
  released(run, [&](Context& context) { place_columns(grids, into, context); });
}

void bind_layout(py::module_& module) {
  module.def("even_rows", evened);
  module.def("place_columns", place);
  module.def("find_header", [](const std::vector<Row>& rows, std::optional<bool> has_header,
                               const std::vector<bool>& is_expected) {
    const Header header = find_header(rows, {has_header, is_expected});
    return py::make_tuple(header.position, header.first_data_row, header.is_numbers);
  });
  py::enum_<RowKind>(module, "RowKind")
      .value("data", RowKind::kData)
      .value("data_with_remark", RowKind::kDataWithRemark)
      .value("data_unless_last", RowKind::kDataUnlessLast)
      .value("empty", RowKind::kEmpty)
      .value("header_again", RowKind::kHeaderAgain)
      .value("not_data", RowKind::kNotData)
      .value("too_long", RowKind::kTooLong);
  py::class_<RowSorter>(module, "RowSorter")
      .def(py::init([](const Row& titles, std::size_t header_cells, const std::vector<Row>& rows,
                       std::size_t usual_count) {
        return RowSorter(titles, header_cells, rows, usual_count);
      }))
      .def_property_readonly("width", &RowSorter::width, kSelfOnly)
      .def("sort", [](const RowSorter& self, const std::vector<TextArrays>& columns,
                      const IndexArray& counts) {
        std::vector<cells::Texts> texts;
        for (const TextArrays& column : columns) texts.push_back(texts_of(column));
        Indices kinds;
        for (RowKind kind : self.sort(texts, indices_of(counts)))
          kinds.push_back(static_cast<Index>(kind));
        return to_array(kinds);
      });
}

void bind_roles(py::module_& module) {
  const auto as_array = [](Values Census::* field) {
    return [field](const Census& self) { return to_array(self.*field); };
  };
  py::class_<Census>(module, "Census")
      .def(py::init([](const std::vector<std::tuple<std::string, std::size_t, bool>>& given) {
        std::vector<CountedCell> counted;
        for (const auto& [text, count, is_typed] : given)
          counted.push_back({text, count, is_typed});
        return Census(counted);
      }))
      .def_readonly("role", &Census::role)
      .def_readonly("unit", &Census::unit)
      .def_readonly("size", &Census::size)
      .def_readonly("numbers", &Census::numbers)
      .def_readonly("is_digits", &Census::is_digits)
      .def_readonly("is_padded", &Census::is_padded)
      .def_property_readonly("bare", as_array(&Census::bare))
      .def_property_readonly("percents", as_array(&Census::percents))
      .def_property_readonly("dates", as_array(&Census::dates));
  module.def("readings", readings);
  module.def("are_stray", are_stray);
  module.def("usual_size", [](const Array& numbers) { return usual_size(values_of(numbers)); });
  module.def("percent_factor", [](const Array& numbers, double size, double farthest) {
    return percent_factor(values_of(numbers), size, farthest);
  });
  module.def("guess_from_values", [](const Array& filled, const std::string& hint, const Run& run) {
    const ValueSpan values = values_of(filled);
    const Guess guess = released(run, [&](Context&) { return guess_from_values(values, hint); });
    return py::make_tuple(guess.role, guess.doubt);
  });
}

void bind_advice(py::module_& module) {
  module.def("find_leaks", [](const Array& X, std::size_t columns, const Array& y,
                              const Indices& categorical, const Run& run) {
    const RowsView rows = unchecked_rows_of(X);
    const ValueSpan labels = values_of(y);
    const Leaks leaks = released(run, [&](Context& context) {
      return find_leaks(rows, columns, labels, categorical, context);
    });
    return py::make_tuple(leaks.telling, leaks.akin);
  });
  module.def("find_lossy_columns", [](const Array& X, const Run& run) {
    const RowsView rows = unchecked_rows_of(X);
    return released(run, [&](Context& context) { return find_lossy_columns(rows, context); });
  });
  module.def("find_placeholders", [](const Array& X, std::size_t columns, const Run& run) {
    const RowsView rows = unchecked_rows_of(X);
    return to_array(
        released(run, [&](Context& context) { return find_placeholders(rows, columns, context); }));
  });
}

const Area area("tables", [](py::module_& module) {
  bind_layout(module);
  bind_roles(module);
  bind_advice(module);
  module.def("release_free_memory", release_free_memory);
});

}  // namespace
}  // namespace outskirts::bindings
