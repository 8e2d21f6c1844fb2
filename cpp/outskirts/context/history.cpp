#include "outskirts/context/history.hpp"

#include <mutex>
#include <utility>

#include "outskirts/base/parallel.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::context {
namespace {

constexpr std::size_t kBlockRows = 2048;
constexpr double kGrowthToSweep = 1.2;
// The present is no later than this share of the events, so that a mistyped date erases nothing.
constexpr double kPresentShare = 0.98;
constexpr std::size_t kClockEvents = 4096;
// Of the most entities, this share stay when some must go.
constexpr double kStayingShare = 0.9;

// Runs `body` on runs of entities that have about a block of rows together.
void for_runs(const KeyGroups& groups, Context& context, const BlockBody& body) {
  Indices borders = {0};
  for (std::size_t group = 0, rows = 0; group < groups.size(); ++group) {
    rows += groups[group].size();
    if (rows < kBlockRows && group + 1 < groups.size()) continue;
    borders.push_back(group + 1);
    rows = 0;
  }
  parallel_for(borders.size() - 1, 1, context, [&](std::size_t run, std::size_t) {
    const PacedBy unpaced(nullptr);
    body(borders[run], borders[run + 1]);
  });
}

}  // namespace

struct History::Workspace {
  Matrix batch;
  Values numbers;
  Timeline line;
};

RowsView History::held(double key) const {
  const auto found = events_.find(key);
  return found == events_.end() ? RowsView() : found->second;
}

void History::read_batch(RowsView records, IndexSpan rows, ValueSpan verdicts,
                         Workspace& work) const {
  work.batch.rows = rows.size();
  work.batch.columns = event_cells();
  work.batch.cells.resize(rows.size() * work.batch.columns);
  work.numbers.resize(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double* record = records[rows[i]];
    double* event = work.batch[i];
    event[kEventTime] = std::isnan(record[kTime]) ? 0 : record[kTime];
    event[kEventContent] = content_of(record, cells_);
    event[kEventId] = record[kId];
    event[kEventVerdict] = verdicts.empty() ? NAN : verdicts[rows[i]];
    work.numbers[i] = record[kNumber];
    read(record, event);
  }
}

void History::merge(double key, RowsView held, EqualRows equal_rows, bool whole,
                    Workspace& work) const {
  Timeline& line = work.line;
  line.merge(held, work.batch, work.numbers, equal_rows, whole);
  for (std::size_t at = line.unchanged(); at < line.size(); ++at) {
    derive(key, line, at, line.tail()[at - line.unchanged()]);
  }
}

Matrix History::measure(RowsView records, IndexSpan wanted, Context& context) const {
  require_records(records, cells_);
  Measured measured(records.rows, wanted, measure_count_);
  const auto measure_rows = [&](double key, RowsView past, IndexSpan rows, Workspace& work,
                                Values& all) {
    read_batch(records, rows, {}, work);
    merge(key, past, EqualRows::kOneEvent, false, work);
    Cursors cursors = {};
    for (std::size_t i = 0; i < rows.size(); ++i) {
      measure_at(key, work.line, work.line.places()[i], cursors, all.data());
      measured.keep(rows[i], all.data());
    }
  };
  const KeyGroups groups = KeyGroups(records, key_, context).in_time(records);
  for_runs(groups, context, [&](std::size_t begin, std::size_t end) {
    Workspace work;
    Values all(measure_count_);
    const std::shared_lock lock(*mutex_);
    for (std::size_t group = begin; group < end; ++group) {
      measure_rows(groups.keys[group], held(groups.keys[group]), groups[group], work, all);
    }
  });
  parallel_for(
      groups.left_out.size(), kBlockRows, context, [&](std::size_t begin, std::size_t end) {
        Workspace work;
        Values all(measure_count_);
        for (const Index row : IndexSpan(groups.left_out).subspan(begin, end - begin)) {
          measure_rows(key_ == kNoColumn ? 0 : records[row][key_], {}, {&row, 1}, work, all);
        }
      });
  return std::move(measured.found);
}

void History::observe(RowsView records, ValueSpan verdicts, EqualRows equal_rows,
                      Context& context) {
  require_records(records, cells_);
  require_verdicts(verdicts, records.rows);
  const KeyGroups groups = KeyGroups(records, key_, context).in_time(records);
  for_runs(groups, context, [&](std::size_t begin, std::size_t end) {
    Workspace work;
    for (std::size_t group = begin; group < end; ++group) {
      if (groups[group].empty()) continue;
      read_batch(records, groups[group], verdicts, work);
      const double key = groups.keys[group];
      const std::lock_guard lock(*mutex_);
      merge(key, held(key), equal_rows, true, work);
      const Matrix& tail = work.line.tail();
      Matrix& events = events_[key];
      events.cells.resize(work.line.size() * tail.columns);
      event_count_ += work.line.size() - events.rows;
      events.rows = work.line.size();
      events.columns = tail.columns;
      std::ranges::copy(tail.cells, events[work.line.unchanged()]);
    }
  });
}

void History::forget(double time) {
  const PacedBy unpaced(nullptr);
  const std::lock_guard lock(*mutex_);
  const bool is_crowded = events_.size() > retention_.most_entities;
  if (event_count_ <= kGrowthToSweep * swept_count_ && !is_crowded) return;
  Values times, latest;
  const std::size_t step = event_count_ / kClockEvents + 1;
  std::size_t at = 0;
  for (const auto& [key, events] : events_) {
    for (; at < events.rows; at += step) times.push_back(events[at][kEventTime]);
    at -= events.rows;
    latest.push_back(events.rows > 0 ? events[events.rows - 1][kEventTime] : -kMaxMagnitude);
  }
  const double oldest =
      std::min(quantile(times, kPresentShare), time) - retention_.memory - retention_.slack;
  if (is_crowded) {
    const Indices order = ascending_order(latest);
    const std::size_t staying = kStayingShare * retention_.most_entities;
    for (Index idle : IndexSpan(order).first(order.size() - staying)) latest[idle] = NAN;
  }
  event_count_ = at = 0;
  for (auto entry = events_.begin(); entry != events_.end(); ++at) {
    Matrix& events = entry->second;
    std::size_t old = std::isnan(latest[at]) ? events.rows : 0;
    while (old < events.rows && events[old][kEventTime] < oldest) ++old;
    if (old > 0) events = Matrix(RowsView(events).slice(old, events.rows));
    event_count_ += events.rows;
    entry = events.rows == 0 ? events_.erase(entry) : std::next(entry);
  }
  swept_count_ = event_count_;
}

std::pair<std::size_t, std::size_t> History::size() const {
  const std::shared_lock lock(*mutex_);
  return {event_count_, events_.size()};
}

History::Packed History::packed() const {
  const std::shared_lock lock(*mutex_);
  Packed own;
  for (const auto& entry : events_) own.keys.push_back(entry.first);
  std::ranges::sort(own.keys);
  own.events.reserve(event_count_ * read_cells());
  for (double key : own.keys) {
    const RowsView events = held(key);
    own.sizes.push_back(events.rows);
    for (std::size_t at = 0; at < events.rows; ++at) {
      own.events.insert(own.events.end(), events[at], events[at] + read_cells());
    }
  }
  return own;
}

void History::restore_history() {
  require(cells_ >= kLeadingCells && (key_ == kNoColumn || key_ < cells_),
          "The history's key does not exist.");
  require(retention_.memory >= 0 && retention_.slack >= retention_.memory &&
              retention_.most_entities > 0,
          "The history must keep its events for at least twice its memory.");
  measure_count_ = names().size();
  const Packed own = std::exchange(loaded_, {});
  RowsView rest{own.events.data(), own.events.size() / read_cells(), read_cells()};
  require(own.keys.size() == own.sizes.size(), "The history's sizes disagree.");
  require_finite(own.keys, "A key");
  require_finite(rest, Missing::kAllow);
  Timeline line;
  for (std::size_t i = 0; i < own.keys.size(); ++i) {
    require(own.sizes[i] <= rest.rows && !events_.contains(own.keys[i]),
            "The history's sizes disagree.");
    Matrix& events = events_[own.keys[i]] = Matrix(own.sizes[i], event_cells());
    line.merge(events, {nullptr, 0, events.columns}, {}, EqualRows::kSeparate, true);
    for (std::size_t at = 0; at < events.rows; ++at) {
      std::copy_n(rest[at], rest.columns, events[at]);
      require(events[at][kEventTime] >= events[at - (at > 0)][kEventTime] &&
                  !std::isnan(events[at][kEventContent]),
              "The history is out of order.");
    }
    for (std::size_t at = 0; at < events.rows; ++at) derive(own.keys[i], line, at, events[at]);
    rest = rest.slice(events.rows, rest.rows);
    swept_count_ = event_count_ += events.rows;
  }
}

}  // namespace outskirts::context
