#include "outskirts/context/history.hpp"

#include <bit>
#include <mutex>
#include <utility>

#include "outskirts/base/parallel.hpp"
#include "outskirts/base/random.hpp"
#include "outskirts/base/selection.hpp"
#include "outskirts/base/statistics.hpp"

namespace outskirts::context {
namespace {

constexpr std::size_t kBlockRows = 2048, kRowsAhead = 16;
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

struct History::Job {
  RowsView records;
  ValueSpan verdicts;
  EqualRows equal_rows;
  bool is_kept;
  const Measured& measured;
};

struct History::Workspace {
  Matrix batch;
  Values numbers, measures;
  Timeline line;
};

RowsView History::Shard::held(double key) const {
  const auto found = events.find(key);
  return found == events.end() ? RowsView() : found->second;
}

History::Shard& History::shard_of(double key) const {
  return store_->shards[mix_bits(std::bit_cast<std::uint64_t>(key + 0.0)) % store_->shards.size()];
}

void History::merge(double key, RowsView held, IndexSpan rows, const Job& job,
                    Workspace& work) const {
  work.batch.rows = rows.size();
  work.batch.columns = event_cells();
  work.batch.cells.resize(rows.size() * work.batch.columns);
  work.numbers.resize(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    // An entity's rows lie far apart, so most of the time would go to waiting for memory.
    for (std::size_t ahead = i == 0 ? 0 : i + kRowsAhead;
         ahead < std::min(i + kRowsAhead + 1, rows.size()); ++ahead) {
      __builtin_prefetch(job.records[rows[ahead]]);
      __builtin_prefetch(job.records[rows[ahead]] + cells_ - 1);
      if (!job.verdicts.empty()) __builtin_prefetch(&job.verdicts[rows[ahead]]);
    }
    const double* record = job.records[rows[i]];
    double* event = work.batch[i];
    event[kEventTime] = std::isnan(record[kTime]) ? 0 : record[kTime];
    event[kEventContent] = content_of(record, cells_);
    event[kEventId] = record[kId];
    event[kEventVerdict] = job.verdicts.empty() ? NAN : job.verdicts[rows[i]];
    work.numbers[i] = record[kNumber];
    read(record, event);
  }

  Timeline& line = work.line;
  line.merge(held, work.batch, work.numbers, job.equal_rows, job.is_kept);
  for (std::size_t at = line.unchanged(); at < line.size(); ++at) {
    derive(key, line, at, line.tail()[at - line.unchanged()]);
  }

  const Measured& found = job.measured;
  work.measures.resize(measure_count_);
  Cursors cursors = {};
  for (std::size_t i = 0; i < rows.size() && found.columns() > 0; ++i) {
    found.prefetch(rows[std::min(i + 2, rows.size() - 1)]);
    measure_at(key, line, line.places()[i], cursors, found, work.measures.data());
    found.keep(rows[i], work.measures.data());
  }
}

void History::measure_those_left_out(const KeyGroups& groups, const Job& job,
                                     Context& context) const {
  const IndexSpan rows = groups.left_out;
  parallel_for(rows.size(), kBlockRows, context, [&](std::size_t begin, std::size_t end) {
    Workspace work;
    for (std::size_t i = begin; i < end; ++i) {
      merge(key_ == kNoColumn ? 0 : job.records[rows[i]][key_], {}, rows.subspan(i, 1), job, work);
    }
  });
}

void History::measure(RowsView records, const Request& request, Context& context) const {
  require_records(records, cells_);
  const Measured measured(request, records.rows, measure_count_);
  const Job job{records, {}, EqualRows::kOneEvent, false, measured};
  const KeyGroups groups = KeyGroups(records, key_, context).in_time(records);
  for_runs(groups, context, [&](std::size_t begin, std::size_t end) {
    Workspace work;
    for (std::size_t group = begin; group < end; ++group) {
      const double key = groups.keys[group];
      Shard& shard = shard_of(key);
      const std::shared_lock lock(shard.mutex);
      merge(key, shard.held(key), groups[group], job, work);
    }
  });
  measure_those_left_out(groups, job, context);
}

void History::observe(RowsView records, ValueSpan verdicts, EqualRows equal_rows,
                      const Request& request, Context& context) {
  require_records(records, cells_);
  require_verdicts(verdicts, records.rows);
  const Measured measured(request, records.rows, measure_count_);
  const Job job{records, verdicts, equal_rows, true, measured};
  const KeyGroups groups = KeyGroups(records, key_, context).in_time(records);
  for_runs(groups, context, [&](std::size_t begin, std::size_t end) {
    Workspace work;
    for (std::size_t group = begin; group < end; ++group) {
      if (groups[group].empty()) continue;
      const double key = groups.keys[group];
      Shard& shard = shard_of(key);
      const std::lock_guard lock(shard.mutex);
      merge(key, shard.held(key), groups[group], job, work);
      const Matrix& tail = work.line.tail();
      const auto [entry, is_new] = shard.events.try_emplace(key, 0, tail.columns);
      Matrix& events = entry->second;
      store_->entities += is_new;
      const std::size_t kept = work.line.unchanged() * tail.columns;
      const std::size_t overwritten = events.cells.size() - kept;
      events.cells.insert(events.cells.end(), tail.cells.begin() + overwritten, tail.cells.end());
      std::copy_n(tail.cells.begin(), overwritten, events.cells.begin() + kept);
      store_->events += work.line.size() - std::exchange(events.rows, work.line.size());
    }
  });
  measure_those_left_out(groups, job, context);
}

void History::forget(double time) {
  const bool is_crowded = store_->entities > retention_.most_entities;
  if (store_->events <= kGrowthToSweep * store_->swept_events && !is_crowded) return;
  const auto latest_of = [](const Matrix& events) {
    return events.rows > 0 ? events[events.rows - 1][kEventTime] : -kMaxMagnitude;
  };
  Values times;
  std::vector<std::pair<double, double>> by_idleness;  // the latest time, and the key
  const std::size_t step = store_->events / kClockEvents + 1;
  std::size_t at = 0;
  for (Shard& shard : store_->shards) {
    const std::shared_lock lock(shard.mutex);
    for (const auto& [key, events] : shard.events) {
      for (; at < events.rows; at += step) times.push_back(events[at][kEventTime]);
      at -= events.rows;
      if (is_crowded) by_idleness.emplace_back(latest_of(events), key);
    }
  }
  const double oldest =
      std::min(quantile(times, kPresentShare), time) - retention_.memory - retention_.slack;
  std::pair<double, double> first_staying = {-INFINITY, -INFINITY};
  if (const std::size_t staying = std::ceil(kStayingShare * retention_.most_entities);
      by_idleness.size() > staying) {
    first_staying = nth_lowest(by_idleness, by_idleness.size() - staying);
  }
  for (Shard& shard : store_->shards) {
    const PacedBy unpaced(nullptr);
    const std::lock_guard lock(shard.mutex);
    for (auto entry = shard.events.begin(); entry != shard.events.end();) {
      auto& [key, events] = *entry;
      std::size_t old = std::pair(latest_of(events), key) < first_staying ? events.rows : 0;
      while (old < events.rows && events[old][kEventTime] < oldest) ++old;
      if (old > 0) events = Matrix(RowsView(events).slice(old, events.rows));
      store_->events -= old;
      store_->entities -= events.rows == 0;
      entry = events.rows == 0 ? shard.events.erase(entry) : std::next(entry);
    }
  }
  store_->swept_events = store_->events.load();
}

std::pair<std::size_t, std::size_t> History::size() const {
  return {store_->events, store_->entities};
}

History::Packed History::packed() const {
  Values keys;
  for (Shard& shard : store_->shards) {
    const std::shared_lock lock(shard.mutex);
    for (const auto& entry : shard.events) keys.push_back(entry.first);
  }
  std::ranges::sort(keys);
  Packed own{keys, {}, {}};
  own.events.reserve(store_->events * read_cells());
  for (double key : keys) {
    const std::shared_lock lock(shard_of(key).mutex);
    const RowsView events = shard_of(key).held(key);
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
    auto& entities = shard_of(own.keys[i]).events;
    require(own.sizes[i] <= rest.rows && !entities.contains(own.keys[i]),
            "The history's sizes disagree.");
    Matrix& events = entities[own.keys[i]] = Matrix(own.sizes[i], event_cells());
    line.merge(events, {nullptr, 0, events.columns}, {}, EqualRows::kSeparate, true);
    for (std::size_t at = 0; at < events.rows; ++at) {
      std::copy_n(rest[at], rest.columns, events[at]);
      require(events[at][kEventTime] >= events[at - (at > 0)][kEventTime] &&
                  !std::isnan(events[at][kEventContent]),
              "The history is out of order.");
    }
    for (std::size_t at = 0; at < events.rows; ++at) derive(own.keys[i], line, at, events[at]);
    rest = rest.slice(events.rows, rest.rows);
    store_->swept_events = store_->events += events.rows;
    ++store_->entities;
  }
}

}  // namespace outskirts::context
