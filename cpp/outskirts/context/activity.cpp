#include "outskirts/context/activity.hpp"

#include <utility>

#include "outskirts/base/statistics.hpp"

namespace outskirts::context {
namespace {

// Habits go by this many events, and a repeat is sought among this many.
constexpr std::size_t kHabitEvents = 64, kRepeatEvents = 256, kLatelyEvents = 8;
// A habit starts from the table's common one, as if from this many events or periods.
constexpr double kPriorEvents = 5, kPriorPeriods = 2, kPriorVariancePeriods = 4;
// Past levels count up to this many deviations from their mean, so that one wild value sets no
// habit.
constexpr double kMostDeviations = 2.5;
// A record counts by half after this many events, or periods.
constexpr double kRecordEvents = 10, kRecordPeriods = 5;
// Each verdict weighs this share of the next: for the very latest, and for the recent ones.
constexpr double kFading[] = {0.4, 0.8};
constexpr std::size_t kFadingEvents = 24;
// The typical amount is this many units, and none is more than the second.
constexpr double kTypicalUnits = 0x1p14, kMostUnits = 0x1p38;
// A repeat is as surprising as a chance of exp(-this), if it is the first and comes at once.
constexpr double kRepeatSurprise = 10;
// These put a record, and the log of a ratio of sums, on about the scale of the other deviations.
constexpr double kRecordFactor = 3, kSpreeFactor = 4;

// What is read: the likeness, the first quantity's value, each one's level, and each partner.
constexpr std::size_t kLikeness = kEventCells, kValue = kLikeness + 1, kFirstLevel = kValue + 1;
// What is derived. The sums are of the events before this one. Then, for each partner, how many
// events ago it was last met, or 0.
enum Derived : std::size_t {
  kFlagSum,
  kVerdictSum,
  kAmountSum,
  kPeriodSum,
  kSquareSum,  // of the periods' counts
  kHasteSum,
  kPeriodCount,  // so far in the event's own period
  kPeriodAmount,
  kFirstMet,
};

// Turns the surprise under a habit that is known into that under one learnt from `cases`, as
// Student's t does for a normal tail.
double doubted(double surprise, double cases) { return cases * std::log1p(surprise / cases); }

}  // namespace

class Activity::Measuring {
 public:
  Measuring(const Activity& owner, const Timeline& line, std::size_t at, Cursors& cursors)
      : owner_(owner),
        options_(owner.options_),
        line_(line),
        at_(at),
        event_(line[at]),
        derived_(owner.read_cells()),
        cursor_(cursors.data()),
        oldest_(since(owner.retention_.memory)),
        habit_(std::max(oldest_, at - std::min(at, kHabitEvents))) {
    for (std::size_t w = 0; w < kWindows; ++w) starts_[w] = since(options_.windows[w]);
    // With no delay, rows of the same time still keep their verdicts from one another.
    const double now = event_[kEventTime], delay = options_.label_delay;
    arrived_ = after(now - delay < now ? now - delay : std::nextafter(now, -INFINITY));
    for (std::size_t w = 1; w <= kWindows; ++w) {
      const std::size_t start = w < kWindows ? since(delay + options_.windows[w]) : 0;
      flag_starts_[w - 1] = std::min(std::max(start, oldest_), arrived_);
    }
  }

  void pace(double* out) const {
    *out++ = event_[kEventTime];
    *out++ = at_ > oldest_ ? age_of(at_ - 1) : owner_.retention_.memory;
    for (std::size_t start : starts_) {
      *out++ = at_ - start + 1;
      *out++ = amount_since(start);
    }
  }

  // The period's count, by a negative binomial with the mean and variance of the active periods.
  void burst(double* out) const {
    const double rows = starts_[1] - oldest_, periods = earlier_periods();
    const double mean =
        (rows - periods + kPriorPeriods * owner_.common_extra_) / (periods + kPriorPeriods) + 0.05;
    const double scatter =
        periods > 0
            ? std::max(between(oldest_, starts_[1], kSquareSum) - square(rows) / periods, 0.0)
            : 0;
    const double variance =
        (scatter + kPriorVariancePeriods * mean * (1 + mean)) / (periods + kPriorVariancePeriods);
    const double size = square(mean) / std::max(variance - mean, 0.2 * mean);
    const double extra = at_ - starts_[1];
    *out++ = periods > 0 ? rows / periods : NAN;
    *out++ = extra <= mean ? 0
                           : doubted(extra * std::log(extra / mean) -
                                         (extra + size) * std::log((extra + size) / (mean + size)),
                                     2 * periods + 2);
    // Each row that follows at once is as unlikely as such rows have been.
    const double earlier = starts_[0] - oldest_, hasty = at_ - starts_[0];
    const double haste =
        (between(oldest_, starts_[0], kHasteSum) + kPriorEvents * owner_.common_haste_) /
        (earlier + kPriorEvents);
    *out++ = hasty == 0 ? 0 : doubted(-hasty * std::log(std::clamp(haste, 1e-4, 1.0)), earlier + 2);
  }

  // The period's sum against the largest before it.
  void spree(double* out) const {
    double most = 0, excess = 0;
    if (at_ > starts_[1]) {
      for (std::size_t i = earlier_habit(); i < starts_[1]; ++i) {
        most = std::max(most, line_[i][derived_ + kPeriodAmount] * owner_.unit_);
      }
    }
    if (const double total = amount_since(starts_[1]); most > 0 && total > most) {
      const double knee = options_.quantities[0].knee;
      const double periods = earlier_periods();
      excess = std::log((total + knee) / (most + knee)) * periods / (periods + kRecordPeriods);
    }
    *out++ = most;
    *out++ = kSpreeFactor * excess;
  }

  // A row that keeps coming back, as a subscription does, is ever less surprising.
  void repeat(double* out) const {
    std::size_t latest = at_;
    double times = 0;
    if (!options_.compared.empty()) {
      for (std::size_t i = std::max(oldest_, at_ - std::min(at_, kRepeatEvents)); i < at_; ++i) {
        if (line_[i][kLikeness] != event_[kLikeness]) continue;
        latest = i;
        ++times;
      }
    }
    const bool repeats = latest < at_;
    *out++ = repeats ? line_.number_at(latest) : NAN;
    *out++ = repeats ? line_[latest][kEventTime] : NAN;
    *out++ = repeats ? std::max(kRepeatSurprise - std::log1p(age_of(latest) / options_.windows[1]),
                                1.0) /
                           times
                     : 0;
  }

  void flags(double* out) const {
    for (const std::size_t start : flag_starts_) {
      *out++ = between(start, arrived_, kFlagSum);
      *out++ = between(start, arrived_, kFlagSum) / (between(start, arrived_, kVerdictSum) + 0.5);
    }
  }

  void flag_pattern(double* out) const {
    const std::size_t start = flag_starts_[kWindows - 1], longest = flag_starts_[kWindows - 2];
    const std::size_t end = arrived_;
    const bool has_flags = between(start, end, kFlagSum) > 0;
    for (const double fading : kFading) {
      double flagged = 0, total = 0, weight = 1;
      for (std::size_t i = end; has_flags && i > start && end - i < kFadingEvents; --i) {
        const double verdict = line_[i - 1][kEventVerdict];
        if (std::isnan(verdict)) continue;
        flagged += weight * (verdict == kFlag);
        total += weight;
        weight *= fading;
      }
      *out++ = flagged / (total + 0.25);
    }
    *out++ = age_of_nth(kFlagSum, start, end, between(start, end, kFlagSum));
    *out++ = age_of_nth(kFlagSum, longest, end, 1);
    // The longer an entity has gone unchecked, the more may have happened to it.
    *out++ = age_of_nth(kVerdictSum, start, end, between(start, end, kVerdictSum));
  }

  void habit(std::size_t q, double* out) const {
    const Quantity& quantity = options_.quantities[q];
    const double level = event_[kFirstLevel + q];
    double past[kHabitEvents], most = -INFINITY;
    std::size_t count = 0;
    for (std::size_t i = habit_; i < at_; ++i) {
      past[count] = line_[i][kFirstLevel + q];
      most = std::max(most, past[count]);
      count += !std::isnan(past[count]);
    }
    *out++ = q == 0 ? event_[kValue] : quantity.value_at(level);
    if (count == 0 || std::isnan(level)) {
      const double none[] = {NAN, 0, NAN, 0, 0};
      std::ranges::copy(none, out);
      return;
    }
    double usual = past[0], reach = INFINITY, spread = 0;
    for (int pass = 0; pass < 2; ++pass) {
      double total = 0, squares = 0;
      for (std::size_t i = 0; i < count; ++i) {
        const double gap = std::clamp(past[i] - usual, -reach, reach);
        total += gap;
        squares += gap * gap;
      }
      usual += total / count;
      spread = std::sqrt((std::max(squares - total * (total / count), 0.0) +
                          kPriorEvents * square(quantity.spread)) /
                         (count - 1 + kPriorEvents));
      reach = kMostDeviations * spread;
    }
    const double gap = level - usual;
    const double surprise =
        doubted(square(gap / spread) * count / (count + 1), count + kPriorEvents);
    // Tails differ from one entity to the next, so to pass its own record counts too.
    const double record = std::max(level - most, 0.0) / spread * count / (count + kRecordEvents);
    *out++ = quantity.value_at(usual);
    *out++ = gap;
    const double highest =
        *std::max_element(past + count - std::min(count, kLatelyEvents), past + count);
    *out++ = quantity.value_at(highest);
    *out++ = highest - usual;
    *out++ = std::copysign(std::sqrt(surprise), gap) + kRecordFactor * std::log1p(record);
  }

  // A new partner is the more surprising, the fewer there have been.
  void partner(std::size_t p, double* out) const {
    const std::size_t cell = derived_ + kFirstMet + p;
    const bool is_new = event_[cell] == 0 && !std::isnan(event_[owner_.partner_cell(p)]);
    const double distinct = distinct_partners(cell, std::max(habit_, starts_[1]), at_ + 1);
    *out++ = distinct;
    *out++ =
        is_new ? 2 * std::log((at_ - habit_ + 1) / distinct_partners(cell, habit_, at_ + 1)) : 0;
    // More in one period than in all the rows that make its habit, as in a scan of a network.
    const double before = distinct > 1 ? distinct_partners(cell, earlier_habit(), starts_[1]) : 1;
    *out++ = std::max(distinct - std::max(before, 1.0), 0.0) / 2;
  }

 private:
  // Each call of these two takes the next cursor.
  std::size_t after(double time) {
    *cursor_ = line_.first_after(time, *cursor_);
    return std::min(*cursor_++, at_);
  }
  std::size_t since(double span) { return after(event_[kEventTime] - span); }

  double age_of(std::size_t i) const { return event_[kEventTime] - line_[i][kEventTime]; }
  double between(std::size_t begin, std::size_t end, Derived sum) const {
    return line_[end][derived_ + sum] - line_[begin][derived_ + sum];
  }
  double amount_since(std::size_t start) const {
    return (between(start, at_, kAmountSum) + owner_.amount_of(event_)) * owner_.unit_;
  }
  double distinct_partners(std::size_t cell, std::size_t begin, std::size_t end) const {
    double count = 0;
    for (std::size_t i = begin; i < end; ++i)
      count += line_[i][cell] == 0 || line_[i][cell] > i - begin;
    return count;
  }
  // The first of the events that make the habits from before the current period.
  std::size_t earlier_habit() const {
    return std::max(oldest_, starts_[1] - std::min(starts_[1], kHabitEvents));
  }
  double earlier_periods() const {
    return std::max<double>(between(oldest_, starts_[1], kPeriodSum), starts_[1] > oldest_);
  }
  // Of the `n`-th event between these two that adds to the `sum`; the memory if there is none.
  double age_of_nth(Derived sum, std::size_t begin, std::size_t end, double n) const {
    const double all = between(begin, end, sum);
    if (!(all > 0)) return owner_.retention_.memory;
    if (n == all && between(end - 1, end, sum) > 0) return age_of(end - 1);
    std::size_t low = begin;
    while (end - low > 1) {
      const std::size_t middle = (low + end) / 2;
      (between(begin, middle, sum) >= n ? end : low) = middle;
    }
    return age_of(low);
  }

  const Activity& owner_;
  const ActivityOptions& options_;
  const Timeline& line_;
  const std::size_t at_;
  const double* const event_;
  const std::size_t derived_;
  std::size_t* cursor_;
  // The first event in the memory, among those that make the habits, and in each window.
  const std::size_t oldest_, habit_;
  std::size_t starts_[kWindows];
  // The first event whose verdict has not arrived, and the first in each window that ends there.
  std::size_t arrived_, flag_starts_[kWindows];
};

Activity::Activity(RowsView records, Index key, ActivityOptions options, const Retention& retention,
                   Context& context)
    : History(records.columns, key, retention), options_(std::move(options)) {
  require_records(records, cells_);
  restore();
  if (!options_.quantities.empty() && options_.quantities[0].divisor == kNoColumn) {
    const Values amounts =
        column_values(records, options_.quantities[0].column, spread_indices(records.rows, 4096));
    const double typical = quantile(gaps_from(0, without_nan(amounts)), 0.5);
    unit_ = std::exp2(std::round(std::log2(std::max(typical, 1e-100)))) / kTypicalUnits;
  }
  const KeyGroups groups = KeyGroups(records, key, context).in_time(records);
  double rows = 1, periods = 1, hasty = 0.5;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    double previous = -INFINITY;
    for (Index row : groups[group]) {
      const double time = records[row][kTime], period = options_.windows[1];
      ++rows;
      periods += std::floor(time / period) != std::floor(previous / period);
      hasty += time - std::exchange(previous, time) < options_.windows[0];
    }
  }
  common_extra_ = rows / periods - 1;
  common_haste_ = hasty / rows;
}

void Activity::restore() {
  const Values& windows = options_.windows;
  require_finite(windows, "A window");
  require(windows.size() == kWindows && windows[0] > 0 && std::ranges::is_sorted(windows) &&
              windows.back() <= retention_.memory && options_.label_delay >= 0,
          "A history has four ascending windows within its memory, and no negative delay.");
  for (const Quantity& quantity : options_.quantities) quantity.require_within(cells_);
  require(unit_ == 0 || !options_.quantities.empty(), "The history sums no quantity.");
  require_rows_exist(options_.partners, cells_);
  require_rows_exist(options_.compared, cells_);
  restore_history();
}

Names Activity::names() const {
  Names names = {"time", "idle"};
  add_numbered(names, kWindows, {"count", "sum"});
  names.insert(names.end(), {"usual_count", "burst", "rush", "most_sum", "spree"});
  names.insert(names.end(), {"repeated_row", "repeated_time", "repeat"});
  add_numbered(names, kWindows, {"flags", "flag_rate"});
  names.insert(names.end(),
               {"latest_flags", "recent_flags", "last_flag_age", "first_flag_age", "verdict_age"});
  add_numbered(names, options_.quantities.size(),
               {"value", "usual", "gap", "highest", "lately", "deviation"});
  add_numbered(names, options_.partners.size(), {"partners", "novelty", "fan"});
  return names;
}

std::size_t Activity::partner_cell(std::size_t partner) const {
  return kFirstLevel + options_.quantities.size() + partner;
}

std::size_t Activity::read_cells() const { return partner_cell(options_.partners.size()); }

std::size_t Activity::event_cells() const {
  return read_cells() + kFirstMet + options_.partners.size();
}

double Activity::amount_of(const double* event) const {
  if (!(unit_ > 0) || std::isnan(event[kValue])) return 0;
  return static_cast<std::int64_t>(std::min(std::abs(event[kValue]) / unit_, kMostUnits) + 0.5);
}

void Activity::read(const double* record, double* event) const {
  event[kLikeness] = hash_of_cells(record, options_.compared);
  event[kValue] = options_.quantities.empty() ? NAN : options_.quantities[0].value(record);
  double* cell = event + kFirstLevel;
  for (const Quantity& quantity : options_.quantities)
    *cell++ = quantity.level(quantity.value(record));
  for (Index partner : options_.partners) *cell++ = record[partner];
}

void Activity::derive(double, const Timeline& line, std::size_t at, double* event) const {
  const std::size_t first = read_cells();
  double* own = event + first;
  std::fill(own, own + kFirstMet + options_.partners.size(), 0.0);
  own[kPeriodCount] = 1;
  own[kPeriodAmount] = amount_of(event);
  if (at == 0) return;
  const double *previous = line[at - 1], *before = previous + first;
  const double time = event[kEventTime], period = options_.windows[1];
  own[kFlagSum] = before[kFlagSum] + (previous[kEventVerdict] == kFlag);
  own[kVerdictSum] = before[kVerdictSum] + !std::isnan(previous[kEventVerdict]);
  own[kAmountSum] = before[kAmountSum] + amount_of(previous);
  own[kPeriodSum] = before[kPeriodSum] + (before[kPeriodCount] == 1);
  own[kSquareSum] = before[kSquareSum] + 2 * before[kPeriodCount] - 1;
  own[kHasteSum] = before[kHasteSum] + (at > 1 && previous[kEventTime] - line[at - 2][kEventTime] <
                                                      options_.windows[0]);
  if (std::floor(time / period) == std::floor(previous[kEventTime] / period)) {
    own[kPeriodCount] += before[kPeriodCount];
    own[kPeriodAmount] += before[kPeriodAmount];
  }
  for (std::size_t p = 0; p < options_.partners.size(); ++p) {
    const std::size_t cell = partner_cell(p);
    const std::size_t ago = line.since_equal(at, cell, kHabitEvents);
    if (ago > 0 && time - line[at - ago][kEventTime] < retention_.memory) own[kFirstMet + p] = ago;
  }
}

void Activity::measure_at(double, const Timeline& line, std::size_t at, Cursors& cursors,
                          const Measured& measured, double* out) const {
  Measuring row(*this, line, at, cursors);
  std::size_t first = 0;
  const auto add = [&](std::size_t count, auto group, auto... which) {
    if (measured.wants_any(first, count)) (row.*group)(which..., out + first);
    first += count;
  };
  add(2 + 2 * kWindows, &Measuring::pace);
  add(3, &Measuring::burst);
  add(2, &Measuring::spree);
  add(3, &Measuring::repeat);
  add(2 * kWindows, &Measuring::flags);
  add(5, &Measuring::flag_pattern);
  for (std::size_t q = 0; q < options_.quantities.size(); ++q) add(6, &Measuring::habit, q);
  for (std::size_t p = 0; p < options_.partners.size(); ++p) add(3, &Measuring::partner, p);
}

}  // namespace outskirts::context
