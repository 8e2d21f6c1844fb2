#include "outskirts/context/pace.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/random.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::context {
namespace {

constexpr std::size_t kProbes = 2000;
constexpr double kJitter = 0.25;  // of the usual gap
constexpr double kLeastLead = 0.15, kLeadErrors = 4.5;

}  // namespace

Pace pace_of(RowsView records, Index key, IndexSpan numbers, Context& context) {
  require_records(records, records.columns);
  require_columns_exist(numbers, records.columns);
  const KeyGroups groups = KeyGroups(records, key, context).in_time(records);
  Random random(0);
  const double share = 1.0 * kProbes / std::max(records.rows, kProbes);
  Values gaps, leads(numbers.size()), untied(numbers.size());
  Pacer pacer;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const IndexSpan rows = groups[group];
    for (std::size_t i = 1; i < rows.size(); ++i, pacer.passed()) {
      if (random.uniform() > share) continue;
      const double *own = records[rows[i]], *previous = records[rows[i - 1]],
                   *other = records[rows[(i + 1 + random.below(rows.size() - 1)) % rows.size()]];
      gaps.push_back(own[kTime] - previous[kTime]);
      if (content_of(own, records.columns) == content_of(previous, records.columns)) continue;
      for (std::size_t c = 0; c < numbers.size(); ++c) {
        const double step = std::abs(own[numbers[c]] - previous[numbers[c]]),
                     leap = std::abs(own[numbers[c]] - other[numbers[c]]);
        leads[c] += (step < leap) - (step > leap);
        untied[c] += (step < leap) + (step > leap);
      }
    }
  }
  Pace pace{.gap = quantile(gaps, 0.25) > 0 ? quantile(gaps, 0.5) : 0, .leads = {}};
  const auto is_usual = [&](double gap) { return std::abs(gap - pace.gap) < kJitter * pace.gap; };
  pace.regularity = std::ranges::count_if(gaps, is_usual) / std::max<double>(gaps.size(), 1);
  for (std::size_t c = 0; c < numbers.size(); ++c) {
    const double least = std::max(kLeastLead * untied[c], kLeadErrors * std::sqrt(untied[c]));
    pace.leads.push_back(leads[c] > least ? leads[c] / untied[c] : 0);
  }
  return pace;
}

}  // namespace outskirts::context
