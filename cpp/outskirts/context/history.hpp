// What each entity has done lately.
//
// A row's measures depend on nothing but its entity's earlier events within the `memory`. Running
// sums hold whole numbers, which add exactly. So a batch is measured to the last bit as its rows
// would be one at a time, and forgetting older events changes nothing.
//
// This is the one part of a fitted model that changes. Any thread may measure or observe at any
// time. No hook runs under a lock, since a hook may wait for a thread that waits for the lock.
#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <shared_mutex>
#include <unordered_map>

#include "outskirts/context/measures.hpp"
#include "outskirts/context/timeline.hpp"

namespace outskirts::context {

inline constexpr std::size_t kMostEntities = 1'000'000;

struct Retention {
  double memory = 0;  // how far back a measure looks
  // How much longer events are kept, for late rows and late verdicts. At least the memory, since
  // derived cells look back as far again.
  double slack = 0;
  std::size_t most_entities = kMostEntities;  // beyond that, the longest idle are forgotten

  template <class Archive>
  void fields(Archive& archive) {
    archive("memory", memory)("slack", slack)("most_entities", most_entities);
  }
};

class History {
 public:
  virtual ~History() = default;

  std::size_t cells() const { return cells_; }
  virtual Names names() const = 0;
  // By the held events and the batch's earlier rows. A row without a time or a key has no past.
  void measure(RowsView records, const Request& request, Context& context) const;
  // Adds the rows, and then measures them. `verdicts` may be empty. A call that was interrupted can
  // be repeated.
  void observe(RowsView records, ValueSpan verdicts, EqualRows equal_rows, const Request& request,
               Context& context);
  // Drops what rows at this `time` no longer need. It sweeps only once the events have grown by a
  // share, and so costs O(1) for each.
  void forget(double time);
  // The events that are held, and their entities.
  std::pair<std::size_t, std::size_t> size() const;

 protected:
  // Where each of a kind's windows began for the entity's previous row.
  using Cursors = std::array<std::size_t, 12>;

  History() = default;
  History(std::size_t cells, Index key, const Retention& retention)
      : cells_(cells), key_(key), retention_(retention) {}
  History(History&&) = default;
  History& operator=(History&&) = default;

  virtual std::size_t read_cells() const = 0;  // in an event, with the leading ones
  virtual std::size_t event_cells() const = 0;
  virtual void read(const double* record, double* event) const = 0;
  // `event` is `line[at]`.
  virtual void derive(double key, const Timeline& line, std::size_t at, double* event) const = 0;
  virtual void measure_at(double key, const Timeline& line, std::size_t at, Cursors& cursors,
                          const Measured& measured, double* out) const = 0;

  template <class Archive>
  void history_fields(Archive& archive) {
    Packed own = Archive::kReads ? Packed() : packed();
    archive("cells", cells_)("key", key_)("retention", retention_)("held", own);
    if constexpr (Archive::kReads) loaded_ = std::move(own);
  }
  // For the end of a kind's constructor, and of its `restore`.
  void restore_history();

  std::size_t cells_ = 0;
  Index key_ = kNoColumn;
  Retention retention_;

 private:
  // Without the derived cells.
  struct Packed {
    Values keys, events;
    Indices sizes;

    template <class Archive>
    void fields(Archive& archive) {
      archive("keys", keys)("sizes", sizes)("events", events);
    }
  };
  // A part of the entities, so that threads seldom wait for one another.
  struct Shard {
    std::shared_mutex mutex;
    std::unordered_map<double, Matrix> events;

    RowsView held(double key) const;
  };
  struct Store {
    std::array<Shard, 32> shards;
    std::atomic<std::size_t> events = 0, entities = 0, swept_events = 0;
  };
  struct Job;
  struct Workspace;

  Packed packed() const;
  // Puts one entity's `rows` among its `held` events, and measures them.
  void merge(double key, RowsView held, IndexSpan rows, const Job& job, Workspace& work) const;
  void measure_those_left_out(const KeyGroups& groups, const Job& job, Context& context) const;
  Shard& shard_of(double key) const;

  std::size_t measure_count_ = 0;
  std::unique_ptr<Store> store_ = std::make_unique<Store>();
  Packed loaded_;
};

}  // namespace outskirts::context
