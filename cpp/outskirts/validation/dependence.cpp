#include "outskirts/validation/dependence.hpp"

#include <algorithm>
#include <cmath>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::validation {
namespace {

// If this share of the rows score too low, false alarms rise by a quarter at most.
constexpr double kHarmlessShare = 0.2;
constexpr std::size_t kProbes = 256;
// A row is compared with the next, and with one this share of the table away. That is near enough
// for a table that is merely sorted into a few kinds of row to look the same at both.
constexpr double kFarShare = 1.0 / 30;
constexpr std::size_t kLeastFarRows = 6;
// In a series, the next row is the nearer this much more often than the farther: as at a
// correlation of about 0.75. It must also be this many standard errors.
constexpr double kLeastLead = 0.4, kLeadErrors = 4.5;
// A column that moves one way this often is a key that the table was sorted by, or a clock.
constexpr double kSortedShare = 0.9;
// Long stretches, since new rows will lie at least as far from all of these.
constexpr std::size_t kStretches = 10;
// From this many, the flags have as much say in the stretches as all the rows.
constexpr double kFlagsThatHalve = 50;

// Compilers turn this form into vector code.
double one_if(bool holds) { return holds ? 1.0 : 0.0; }

// `order` lists rows as they follow one another.
bool is_series(RowsView rows, const Indices& order) {
  const std::size_t far = std::max<std::size_t>(kFarShare * order.size(), kLeastFarRows);
  if (order.size() <= 2 * far) return false;
  const Indices probes = Random(0).sample(order.size() - far, kProbes);
  Values leads(rows.columns), rises = leads, falls = leads;
  Pacer pacer;
  for (std::size_t i = 0; i < probes.size(); ++i, pacer.passed(rows.columns)) {
    // The distance varies, so that no rhythm of the series hides it.
    const std::size_t away = far - i % (far / 2);
    const double *own = rows[order[probes[i]]], *next = rows[order[probes[i] + 1]],
                 *distant = rows[order[probes[i] + away]];
    for (std::size_t c = 0; c < rows.columns; ++c) {
      const double step = next[c] - own[c], leap = std::abs(distant[c] - own[c]);
      leads[c] += one_if(std::abs(step) < leap) - one_if(std::abs(step) > leap);
      rises[c] += one_if(step > 0);
      falls[c] += one_if(step < 0);
    }
  }
  const double least = std::max(kLeastLead * probes.size(), kLeadErrors * std::sqrt(probes.size()));
  for (std::size_t c = 0; c < rows.columns; ++c) {
    const bool is_sorted = std::max(rises[c], falls[c]) >= kSortedShare * (rises[c] + falls[c]);
    if (leads[c] > least && !is_sorted) return true;
  }
  return false;
}

// The stretch of each of the `picks`, which `order` sorts; nothing if they are no series. The
// stretches are shorter where flags crowd, so that no one of them holds all the flags.
Indices stretches_of(RowsView rows, const Indices& picks, const Indices& order,
                     const std::vector<bool>& is_flagged) {
  if (!is_series(rows, gather(picks, order))) return {};
  const double flags = std::ranges::count_if(picks, [&](Index row) { return is_flagged[row]; });
  const double per_flag = picks.size() / std::max(flags, kFlagsThatHalve);
  const double length = (picks.size() + flags * per_flag) / kStretches;
  Indices stretches(picks.size());
  double passed = 0;
  for (Index i : order) {
    stretches[i] = passed / length;
    passed += 1 + is_flagged[picks[i]] * per_flag;
  }
  return stretches;
}

}  // namespace

bool Dependence::matters(IndexSpan flagged) const {
  require_rows_exist(flagged, groups.size());
  const auto have_company = [](const Groups& own) {
    Indices sizes(group_count(own));
    for (Index group : own) ++sizes[group];
    return own.size() - std::ranges::count(sizes, 1u) > kHarmlessShare * own.size();
  };
  return group_count(groups) > 1 &&
         (have_company(groups) || have_company(numbered_groups(gather(groups, flagged))));
}

Dependence dependence_of(RowsView rows, IndexSpan named, ValueSpan times, IndexSpan flagged,
                         Context& context) {
  require(named.empty() || named.size() == rows.rows, "Give one group per row.");
  require(times.empty() || times.size() == rows.rows, "Give one time per row.");
  require_rows_exist(named, rows.rows);
  require_rows_exist(flagged, rows.rows);
  std::vector<bool> is_flagged(rows.rows);
  for (Index row : flagged) is_flagged[row] = true;
  Dependence found{groups_of_copies(rows, context), {}};
  // Copies that follow one another make no series.
  Indices firsts;
  for (Index row = 0; row < rows.rows; ++row) {
    if (found.copies[row] == firsts.size()) firsts.push_back(row);
  }
  Indices wider;
  for (std::size_t i = 0; i < firsts.size() && !named.empty(); ++i)
    wider.push_back(named[firsts[i]]);
  if (wider.empty() && !times.empty()) {
    Values moments;
    for (Index row : firsts) moments.push_back(times[row]);
    wider = stretches_of(rows, firsts, ascending_order(moments), is_flagged);
  }
  if (wider.empty()) wider = stretches_of(rows, firsts, all_indices(firsts.size()), is_flagged);
  // Copies go with the first of them. Joining their groups could chain the whole table into one.
  found.groups = wider.empty() ? found.copies : numbered_groups(gather(wider, found.copies));
  return found;
}

double worth_of_rows(ValueSpan scores, IndexSpan groups) {
  // Any rows are worth this many, so that a tail can be fitted.
  constexpr double kHighQuantile = 0.9, kLeastRows = 25;
  require(groups.size() == scores.size(), "Give one group per score.");
  require_finite(scores, "The scores");
  const Groups numbered = numbered_groups(groups);
  const double level = quantile({scores.begin(), scores.end()}, kHighQuantile);
  const double high = std::ranges::count_if(scores, [&](double score) { return score > level; });
  const double share = high / scores.size();
  Values excesses(group_count(numbered));
  if (high == 0 || excesses.size() < 2) return 1;
  for (std::size_t row = 0; row < scores.size(); ++row) {
    excesses[numbered[row]] += (scores[row] > level) - share;
  }
  const double effect = dot(excesses.data(), excesses.data(), excesses.size()) /
                        (high * (1 - share) * (1 - 1.0 / excesses.size()));
  return std::min(std::max(1 / effect, kLeastRows / scores.size()), 1.0);
}

}  // namespace outskirts::validation
