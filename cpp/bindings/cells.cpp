#include <cmath>
#include <set>

#include "bindings/convert.hpp"
#include "outskirts/cells/dates.hpp"
#include "outskirts/cells/kinds.hpp"
#include "outskirts/cells/numbers.hpp"
#include "outskirts/cells/times.hpp"

namespace outskirts::bindings {
namespace {

using namespace cells;

Zone zone_if(bool is_local) { return is_local ? Zone::kIgnored : Zone::kApplied; }

py::array read_all(const Format& format, const TextArrays& column, const Run& run) {
  const Texts texts = texts_of(column);
  return to_array(released(run, [&](Context& context) { return format.read_all(texts, context); }));
}

py::array dates_from_numbers(const DateFormat& format, const Array& numbers) {
  Values dates;
  for (double number : values_of(numbers)) {
    dates.push_back(std::isnan(number) ? kNoValue
                                       : format.from_number(number).value_or(kUnreadable));
  }
  return to_array(std::move(dates));
}

const Area area("cells", [](py::module_& module) {
  py::class_<Format>(module, "Format")
      .def("read", [](const Format& format, std::string_view cell) { return format.read(cell); })
      .def("read_all", read_all);
  py::class_<NumberFormat, Format>(module, "NumberFormat")
      .def(py::init([](bool decimal_comma, std::string unit, double bare, double percent,
                       bool converts_units, bool reads_infinite) {
        return NumberFormat(
            {decimal_comma, std::move(unit), bare, percent, converts_units, reads_infinite});
      }));
  py::class_<DateFormat, Format>(module, "DateFormat")
      .def(py::init([](bool day_first, double earliest, double latest, bool is_local) {
        return DateFormat(day_first, earliest, latest, zone_if(is_local));
      }))
      .def("from_numbers", dates_from_numbers);
  py::class_<TimeFormat, Format>(module, "TimeFormat").def(py::init([](bool is_local) {
    return TimeFormat(zone_if(is_local));
  }));
  module.def("is_word", [](std::string_view text) { return kind_of(text) == Kind::kWord; });
  module.attr("BLANK_WORDS") = std::set(std::begin(kBlankWords), std::end(kBlankWords));
  module.attr("NO_VALUE_WORDS") = std::set(std::begin(kNoValueWords), std::end(kNoValueWords));
});

}  // namespace
}  // namespace outskirts::bindings
