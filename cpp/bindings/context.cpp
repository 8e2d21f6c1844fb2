#include "bindings/convert.hpp"
#include "outskirts/context/activity.hpp"
#include "outskirts/context/evidence.hpp"
#include "outskirts/context/hindsight.hpp"
#include "outskirts/context/numbered_keys.hpp"
#include "outskirts/context/pace.hpp"
#include "outskirts/context/peers.hpp"
#include "outskirts/context/series.hpp"
#include "outskirts/context/text.hpp"

namespace outskirts::bindings {
namespace {

using namespace context;

// None for all the rows together.
using Key = std::optional<Index>;
using Kept = std::tuple<double, double, std::size_t>;
// A column, any divisor, the knee, the spread and the narrowing.
using QuantityFields = std::tuple<Index, Key, double, double, double>;

Retention retention_of(const Kept& kept) {
  return {std::get<0>(kept), std::get<1>(kept), std::get<2>(kept)};
}

std::vector<Quantity> quantities_of(const std::vector<QuantityFields>& given) {
  std::vector<Quantity> quantities;
  for (const auto& [column, divisor, knee, spread, narrowing] : given) {
    quantities.push_back({column, divisor.value_or(kNoColumn), knee, spread, narrowing});
  }
  return quantities;
}

std::vector<QuantityFields> find_quantities(const Array& X, Index key, const Indices& numbers,
                                            const Run& run) {
  const RowsView records = unchecked_rows_of(X);
  std::vector<QuantityFields> found;
  for (const auto& [column, divisor, knee, spread, narrowing] :
       released(run, [&](Context& c) { return quantities_by(records, key, numbers, c); })) {
    found.emplace_back(column, divisor == kNoColumn ? Key() : divisor, knee, spread, narrowing);
  }
  return found;
}

// NumPy asks for huge pages. Histories write their rows in no order, and are twice as fast there.
template <class Work>
py::array requested(std::size_t rows, const Indices& wanted, const Run& run, Work work) {
  Array found({rows, wanted.size()});
  const GridSpan place = grid_of({found, 0, wanted.size()});
  const Request request{wanted, {&place, 1}};
  released(run, [&](Context& context) { work(request, context); });
  return found;
}

template <class Model>
py::array measure(const Model& model, const Array& X, const Indices& wanted, const Run& run) {
  const RowsView records = unchecked_rows_of(X);
  return requested(records.rows, wanted, run, [&](const Request& request, Context& context) {
    model.measure(records, request, context);
  });
}

void measure_into(const History& history, const Array& X, const Indices& wanted,
                  const std::vector<Band>& bands, const Run& run) {
  const RowsView records = unchecked_rows_of(X);
  std::vector<GridSpan> places;
  for (const Band& band : bands) places.push_back(grid_of(band));
  released(run, [&](Context& context) { history.measure(records, {wanted, places}, context); });
}

py::array measure_texts(const TextModel& model, const Texts& texts, const Indices& wanted,
                        const Run& run) {
  return requested(texts.size(), wanted, run, [&](const Request& request, Context& context) {
    model.measure(texts, request, context);
  });
}

py::array observe(History& history, const Array& X, const Array& verdicts, bool counts_copies,
                  const Indices& wanted, std::optional<double> forgets_by, const Run& run) {
  const RowsView records = unchecked_rows_of(X);
  const ValueSpan given = values_of(verdicts);
  const EqualRows equal_rows = counts_copies ? EqualRows::kSeparate : EqualRows::kOneEvent;
  return requested(records.rows, wanted, run, [&](const Request& request, Context& context) {
    history.observe(records, given, equal_rows, request, context);
    if (forgets_by) history.forget(*forgets_by);
  });
}

py::array hashes_of_wholes(const IndexArray& numbers) {
  Values hashes;
  for (std::int64_t number : wholes_of(numbers)) {
    hashes.push_back(hash_of_whole(number));
  }
  return to_array(std::move(hashes));
}

py::array hashes_of_plain(const TextArrays& column, const Run& run) {
  const cells::Texts texts = texts_of(column);
  return to_array(released(run, [&](Context&) {
    Values hashes(texts.size());
    Pacer pacer;
    for (std::size_t i = 0; i < texts.size(); ++i, pacer.passed(8))
      hashes[i] = hash_of_plain(texts[i]);
    return hashes;
  }));
}

void bind_histories(py::module_& module) {
  py::class_<History>(module, "History")
      .def("cells", &History::cells, kSelfOnly)
      .def("names", &History::names, kSelfOnly)
      .def("size", &History::size, kSelfOnly)
      .def("measure", measure<History>)
      .def("measure_into", measure_into)
      .def("observe", observe);
  bind_model<Activity, History>(module, "Activity")
      .def(py::init([](const Array& X, Index key, Values windows, double label_delay,
                       const std::vector<QuantityFields>& quantities, Indices partners,
                       Indices compared, const Kept& kept, const Run& run) {
        const RowsView records = unchecked_rows_of(X);
        const ActivityOptions options{windows, label_delay, quantities_of(quantities), partners,
                                      compared};
        return released(run, [&](Context& c) {
          return Activity(records, key, options, retention_of(kept), c);
        });
      }));
  bind_model<Series, History>(module, "Series")
      .def(py::init([](const Array& X, Key key, const Indices& columns, double gap,
                       bool has_calendar, const Kept& kept, const Run& run) {
        const RowsView records = unchecked_rows_of(X);
        return released(run, [&](Context& c) {
          return Series(records, key.value_or(kNoColumn), columns, gap, has_calendar,
                        retention_of(kept), c);
        });
      }))
      .def("have_rhythm", &Series::have_rhythm, kSelfOnly);
  module.attr("MOST_ENTITIES") = kMostEntities;
  module.attr("RECENT_ROWS") = Series::kRecentRows;
  module.attr("PAST_ROWS") = Series::kPastRows;
}

const Area area("context", [](py::module_& module) {
  bind_histories(module);
  bind_model<Peers>(module, "Peers")
      .def(py::init([](const Array& X, Index key, const std::vector<QuantityFields>& quantities,
                       const Array& verdicts, const Run& run) {
        const RowsView records = unchecked_rows_of(X);
        const ValueSpan given = values_of(verdicts);
        return released(run, [&](Context& c) {
          return Peers(records, key, quantities_of(quantities), given, c);
        });
      }))
      .def("cells", &Peers::cells, kSelfOnly)
      .def("names", &Peers::names, kSelfOnly)
      .def("measure", measure<Peers>);
  bind_model<TextModel>(module, "TextModel")
      .def(py::init([](const Texts& texts, const Array& verdicts, const Run& run) {
        const ValueSpan given = values_of(verdicts);
        return released(run, [&](Context& c) { return TextModel(texts, given, c); });
      }))
      .def("names", &TextModel::names, kSelfOnly)
      .def("measure", measure_texts);

  module.def("hash_of", [](std::string_view text) { return hash_of_text(text); });
  module.def("hashes_of_plain", hashes_of_plain);
  module.def("hashes_of_wholes", hashes_of_wholes);
  module.def("quantities_by", find_quantities);
  module.def("pace_of", [](const Array& X, Key key, const Indices& numbers, const Run& run) {
    const RowsView records = unchecked_rows_of(X);
    const Pace pace = released(
        run, [&](Context& c) { return pace_of(records, key.value_or(kNoColumn), numbers, c); });
    return py::make_tuple(pace.gap, pace.regularity, pace.leads);
  });
  module.def("is_numbered_key", [](const Array& X, Index column, const Indices& others,
                                   const Run& run) {
    const RowsView records = unchecked_rows_of(X);
    return released(run, [&](Context& c) { return is_numbered_key(records, column, others, c); });
  });
  module.def("flags_in_hindsight",
             [](const Array& X, Index key, const Array& verdicts, double window, const Run& run) {
               const RowsView records = unchecked_rows_of(X);
               const ValueSpan given = values_of(verdicts);
               return to_array(released(run, [&](Context& c) {
                 return flags_in_hindsight(records, key, given, window, c);
               }));
             });
  module.def("evidence_for_flags", [](const Array& X, const IndexArray& flagged, const Run& run) {
    const RowsView rows = unchecked_rows_of(X);
    const Indices flags = indices_of(flagged);
    return to_array(released(run, [&](Context& c) { return evidence_for_flags(rows, flags, c); }));
  });
});

}  // namespace
}  // namespace outskirts::bindings
