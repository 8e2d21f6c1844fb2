#include "outskirts/context/series.hpp"

#include "outskirts/base/parallel.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::context {
namespace {

constexpr std::size_t kRecentRows = Series::kRecentRows, kFewestRecent = 5, kLongestRun = 30;
constexpr double kNearNoises = 5;
// About that of a mean of independent readings.
constexpr double kLeastMeanSpread = 0.3;
// A break is this many usual gaps, or twice what nearly all gaps stay within.
constexpr double kBreakGaps = 5, kUsualGapShare = 0.98, kMostBreakGaps = 30;
// A machine's noise is drawn to the common one as if by this many readings.
constexpr double kPriorRows = 10;
// A column wanders if stretches of an eighth of its rows differ by this share of its variance.
constexpr std::size_t kStretches = 8, kStretchPlaces = 32;
constexpr double kWanderingShare = 0.5;
// It may then move by this many times the range that it had.
constexpr double kWanderingRanges = 4;
// In any other, the usual value follows a drift of up to this many spreads of the recent mean.
constexpr double kDriftSpreads = 3;
// A machine is slow to settle, so this share of the way back from a large swing does not count.
constexpr double kSettlingShare = 0.5;
// A column in which this share of the readings equal the last is too coarse to look stuck. In any
// other, a repeat is at most this surprising, and a run of them counts beyond the last.
constexpr double kCoarseShare = 0.2, kMostRepeatSurprise = 5, kChanceRepeats = 8;

// What is read: the local time, and each sensor's reading. Then come its level and recent mean.
constexpr std::size_t kLocal = kEventCells, kFirstReading = kLocal + 1;

// Of the levels near their median. So a spike leaves no trace, and a large step is taken at once,
// with no values in between. `level(0)` is the latest.
template <class Level>
double recent_mean(std::size_t count, Level level) {
  double sorted[kRecentRows], latest = NAN;
  std::size_t known = 0;
  for (std::size_t ago = count; ago-- > 0;) {
    if (std::isnan(level(ago))) continue;
    latest = level(ago);
    std::size_t at = known++;
    for (; at > 0 && sorted[at - 1] > latest; --at) sorted[at] = sorted[at - 1];
    sorted[at] = latest;
  }
  if (known < kFewestRecent) return NAN;
  const double median = latest < sorted[known / 2] ? sorted[(known - 1) / 2] : sorted[known / 2];
  double total = 0, near = 0;
  for (std::size_t i = 0; i < known; ++i) {
    const bool is_near = std::abs(sorted[i] - median) <= kNearNoises;
    total += is_near ? sorted[i] : 0;
    near += is_near;
  }
  return total / near;
}

double middle_of(double a, double b, double c) {
  if (std::isnan(a + b + c)) return std::isnan(a) ? b : a;
  return std::clamp(a, std::min(b, c), std::max(b, c));
}

// A deviation that a few wild values cannot inflate, and that is above 0 for coarse readings too.
double spread_of(Values gaps) {
  gaps = without_nan(std::move(gaps));
  for (double& gap : gaps) gap = std::abs(gap);
  const double most = std::max(quantile(gaps, 0.9), quantile(gaps_from(0, gaps), 0.25));
  for (double& gap : gaps) gap = std::min(gap, most);
  return 1.33 * mean(gaps);
}

double median_spread(Values values) {
  values = without_nan(std::move(values));
  const double centre = quantile(values, 0.5);
  for (double& value : values) value = std::abs(value - centre);
  return kDeviationsPerMedianGap * quantile(values, 0.5);
}

// By medians, so that a fault in a few stretches is not taken for wandering. Noise has variance 1.
double wandering_share(const Values& means) {
  const std::size_t length = means.size() / kStretches;
  if (length < 2) return 0;
  Values centres, variances;
  for (Index start : spread_indices(means.size() - length + 1, kStretchPlaces)) {
    const ValueSpan stretch = ValueSpan(means).subspan(start, length);
    centres.push_back(mean(stretch));
    variances.push_back(square(deviation(stretch)));
  }
  const double between = square(median_spread(centres));
  return between / (between + quantile(variances, 0.5) + 1);
}

}  // namespace

Series::Sensor::Sensor(Index read, const std::vector<Trace>& machines, double gap, Context& context)
    : column(read), rhythm(machines, gap, context) {
  std::vector<Values> levels;
  Values all_steps;
  double repeats = 1, steps_seen = 2;
  for (std::size_t m = 0; m < machines.size(); ++m) {
    const auto& [times, values] = machines[m];
    Values own, steps;
    for (std::size_t i = 0; i < values.size(); ++i) {
      own.push_back(values[i] - rhythm.at(m, times[i]));
      if (i == 0) continue;
      steps.push_back((own[i] - own[i - 1]) / std::sqrt(2.0));
      repeats += values[i] == values[i - 1];
      ++steps_seen;
    }
    centres.push_back(own.empty() ? NAN : quantile(own, 0.5));
    noises.push_back(spread_of(steps));
    std::ranges::copy(steps, std::back_inserter(all_steps));
    levels.push_back(std::move(own));
  }
  if (repeats < kCoarseShare * steps_seen)
    repeat_surprise = std::min(std::log(steps_seen / repeats), kMostRepeatSurprise);
  const double centre = quantile(without_nan(centres), 0.5);
  const double noise = std::max(spread_of(std::move(all_steps)), 1e-100);
  const double least_noise = std::max(quantile(gaps_from(0, noises), 0.5), 1e-100);
  for (std::size_t m = 0; m < machines.size(); ++m) {
    if (std::isnan(centres[m])) centres[m] = centre;
    noises[m] =
        std::lerp(least_noise, noises[m], levels[m].size() / (levels[m].size() + kPriorRows));
    for (double& level : levels[m]) level = within_max_magnitude((level - centres[m]) / noises[m]);
  }
  centres.push_back(centre);
  noises.push_back(noise);
  learn_ways(levels);
}

void Series::Sensor::learn_ways(const std::vector<Values>& machines) {
  Values levels, means, from_mean, from_last, shares;
  for (const Values& own : machines) {
    Values own_means;
    for (std::size_t i = kRecentRows; i < own.size(); ++i) {
      own_means.push_back(
          recent_mean(kRecentRows, [&](std::size_t ago) { return own[i - 1 - ago]; }));
      levels.push_back(own[i]);
      from_mean.push_back(own[i] - own_means.back());
      from_last.push_back(own[i] - middle_of(own[i - 1], own[i - 2], own[i - 3]));
    }
    if (!own_means.empty()) shares.push_back(wandering_share(own_means));
    std::ranges::copy(own_means, std::back_inserter(means));
  }
  wanders = quantile(shares, 0.5) > kWanderingShare;
  is_smooth = spread_of(from_last) < spread_of(from_mean);
  mean_spread = median_spread(means);
  if (mean_spread == 0) mean_spread = spread_of(means);
  range = std::max(quantile(means, 0.95) - quantile(means, 0.05), 2.0);
  change_spread = std::max(spread_of(is_smooth ? from_last : from_mean), kLeastMeanSpread);
  change_factor = change_spread / std::max(spread_of(levels), change_spread);
}

Series::Series(RowsView records, Index key, IndexSpan columns, double gap, bool has_calendar,
               const Retention& retention, Context& context)
    : History(records.columns, key, retention), sensors_(columns.size()) {
  require_records(records, cells_);
  require_columns_exist(columns, cells_);
  require(gap > 0 && gap <= kMaxMagnitude, "The gap between readings must be above 0.");
  const KeyGroups groups = KeyGroups(records, key, context).in_time(records);
  const Indices order = ascending_order(groups.keys);
  machines_ = gather(groups.keys, order);
  Values gaps;
  for (Index group : order) {
    const Values times = column_values(records, kTime, groups[group]);
    for (std::size_t i = 1; i < times.size(); ++i) gaps.push_back(times[i] - times[i - 1]);
  }
  longest_gap_ =
      std::clamp(2 * quantile(gaps, kUsualGapShare), kBreakGaps * gap, kMostBreakGaps * gap);
  parallel_for(columns.size(), 1, context, [&](std::size_t c, std::size_t) {
    std::vector<Trace> traces(order.size());
    for (std::size_t m = 0; m < order.size(); ++m) {
      for (Index row : groups[order[m]]) {
        const double *record = records[row], local = record[kLocalTime];
        if (std::isnan(record[columns[c]])) continue;
        traces[m].local_times.push_back(std::isnan(local) ? record[kTime] : local);
        traces[m].values.push_back(record[columns[c]]);
      }
    }
    sensors_[c] = Sensor(columns[c], traces, has_calendar ? gap : 0, context);
  });
  restore();
}

void Series::restore() {
  for (const Sensor& sensor : sensors_) {
    require(sensor.column < cells_ && sensor.centres.size() == machines_.size() + 1 &&
                sensor.noises.size() == sensor.centres.size() && sensor.mean_spread >= 0,
            "A series' sizes disagree.");
  }
  restore_history();
}

Names Series::names() const {
  Names names;
  add_numbered(names, sensors_.size(),
               {"value", "foretold", "change", "mean", "usual", "shift", "run", "stuck"});
  return names;
}

std::vector<bool> Series::have_rhythm() const {
  std::vector<bool> found;
  for (const Sensor& sensor : sensors_) found.push_back(!sensor.rhythm.is_flat());
  return found;
}

std::size_t Series::read_cells() const { return kFirstReading + sensors_.size(); }
std::size_t Series::event_cells() const { return read_cells() + 2 * sensors_.size(); }

std::size_t Series::machine_of(double key) const {
  const auto found = std::ranges::lower_bound(machines_, key);
  return (found != machines_.end() && *found == key ? found : machines_.end()) - machines_.begin();
}

std::size_t Series::unbroken(const Timeline& line, std::size_t at, std::size_t most) const {
  std::size_t count = 0;
  for (; count < std::min(at, most); ++count) {
    const double time = line[at - count - 1][kEventTime], gap = line[at - count][kEventTime] - time;
    // Two readings at one time come from two runs, or from an hour that the clock showed twice.
    if (gap == 0 || gap > longest_gap_ || line[at][kEventTime] - time >= retention_.memory) break;
  }
  return count;
}

void Series::read(const double* record, double* event) const {
  event[kLocal] = record[kLocalTime];
  for (std::size_t s = 0; s < sensors_.size(); ++s)
    event[kFirstReading + s] = record[sensors_[s].column];
}

void Series::derive(double key, const Timeline& line, std::size_t at, double* event) const {
  const std::size_t machine = machine_of(key), count = 1 + unbroken(line, at, kRecentRows - 1);
  for (std::size_t s = 0, cell = read_cells(); s < sensors_.size(); ++s, cell += 2) {
    const Sensor& sensor = sensors_[s];
    const double rest = event[kFirstReading + s] - sensor.expected(machine, event[kLocal]);
    event[cell] = std::clamp(rest / sensor.noises[machine], -kMaxMagnitude, kMaxMagnitude);
    event[cell + 1] = recent_mean(count, [&](std::size_t ago) { return line[at - ago][cell]; });
  }
}

void Series::measure_at(double key, const Timeline& line, std::size_t at, Cursors& cursors,
                        const Measured&, double* out) const {
  const double* event = line[at];
  const std::size_t machine = machine_of(key), before = unbroken(line, at, kLongestRun);
  cursors[0] = line.first_after(event[kEventTime] - retention_.memory, cursors[0]);
  const std::size_t known = at - std::min(cursors[0], at);
  // Recent means that do not overlap, from the latest back.
  const double* past[kPastRows / kRecentRows];
  const std::size_t past_count = std::min(known, kPastRows) / kRecentRows;
  for (std::size_t i = 0; i < past_count; ++i) past[i] = line[at - (i + 1) * kRecentRows];

  for (std::size_t s = 0, cell = read_cells(); s < sensors_.size(); ++s, cell += 2) {
    const Sensor& sensor = sensors_[s];
    const bool is_new = machine == machines_.size(), is_free = sensor.wanders || is_new;
    const double level = event[cell], mean = event[cell + 1];
    const double reach = is_free ? INFINITY : kDriftSpreads * sensor.mean_spread;
    double total = 0, count = 0, peak = 0;
    for (std::size_t i = 0; i < past_count; ++i) {
      const double earlier = past[i][cell + 1];
      if (std::isnan(earlier)) continue;
      total += std::clamp(earlier, -reach, reach);
      peak = std::max(peak, std::abs(earlier));
      ++count;
    }
    const double drift = count > 0 ? total / count : 0;
    const double leeway = sensor.wanders ? kWanderingRanges * sensor.range : 0;
    const auto beyond = [](double gap, double allowed) {
      return std::copysign(std::max(std::abs(gap) - allowed, 0.0), gap);
    };

    const auto earlier = [&](std::size_t ago) {
      return ago <= before ? line[at - ago][cell] : NAN;
    };
    const double last = middle_of(earlier(1), earlier(2), earlier(3));
    double foretold = before > 0 && !sensor.is_smooth ? line[at - 1][cell + 1] : NAN;
    if (std::isnan(foretold) && (is_free || sensor.is_smooth)) foretold = last;
    double change = level - foretold;
    if (std::isnan(foretold)) {
      foretold = is_free ? drift : 0;
      change = is_new && count == 0 ? 0 * level
                                    : sensor.change_factor * beyond(level - foretold, leeway);
    }

    double shift = 0;
    if (!std::isnan(mean) && is_new) {
      shift = count > 0 ? beyond(mean - drift, leeway) : 0;
    } else if (!std::isnan(mean)) {
      // A drift may excuse a mean, but never accuse one.
      shift = std::clamp(mean - drift, std::min(mean, 0.0), std::max(mean, 0.0));
      shift = beyond(shift, leeway + kSettlingShare * std::max(peak - std::abs(mean) - reach, 0.0));
    }

    std::size_t run = 0;
    while (run < before && line[at - run - 1][kFirstReading + s] == event[kFirstReading + s]) ++run;
    const double expected = sensor.expected(machine, event[kLocal]), noise = sensor.noises[machine];
    *out++ = event[kFirstReading + s];
    *out++ = expected + noise * foretold;
    *out++ = change / sensor.change_spread;
    *out++ = expected + noise * mean;
    *out++ = expected + noise * (is_new ? drift : 0);
    *out++ = shift / std::max(sensor.mean_spread, kLeastMeanSpread);
    *out++ = run + 1;
    *out++ = std::max(run * sensor.repeat_surprise - kChanceRepeats, 0.0);
  }
}

}  // namespace outskirts::context
