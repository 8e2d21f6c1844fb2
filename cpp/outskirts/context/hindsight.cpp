#include "outskirts/context/hindsight.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"

namespace outskirts::context {

Values flags_in_hindsight(RowsView records, Index key, ValueSpan verdicts, double window,
                          Context& context) {
  require_records(records, records.columns);
  require(verdicts.size() == records.rows && window >= 0,
          "Give one verdict per row, and a window that is not negative.");
  const double share = std::ranges::count(verdicts, kFlag) / std::max<double>(records.rows, 1);
  const KeyGroups groups = KeyGroups(records, key, context).in_time(records);
  Values surprises(records.rows);
  const auto weigh = [&](IndexSpan rows) {
    Pacer pacer;
    const auto time_of = [&](std::size_t i) { return records[rows[i]][kTime]; };
    double flags = 0;
    for (std::size_t i = 0, begin = 0, end = 0; i < rows.size(); ++i, pacer.passed()) {
      for (; end < rows.size() && time_of(end) <= time_of(i) + window; ++end) {
        flags += verdicts[rows[end]] == kFlag;
      }
      for (; time_of(begin) < time_of(i) - window; ++begin) flags -= verdicts[rows[begin]] == kFlag;
      const double others = flags - (verdicts[rows[i]] == kFlag), due = share * (end - begin - 1);
      if (others > due) surprises[rows[i]] = others * std::log(others / due) - others + due;
    }
  };
  const double nanoseconds = 50.0 * records.rows / (groups.size() + 1);
  parallel_for(groups.size(), block_for(nanoseconds), context,
               [&](std::size_t begin, std::size_t end) {
                 for (std::size_t group = begin; group < end; ++group) weigh(groups[group]);
               });
  return surprises;
}

}  // namespace outskirts::context
