// What one call into the core may use and whom it reports to.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <exception>
#include <functional>
#include <thread>

namespace outskirts {

// Both hooks run on the calling thread only, and cancel the call by throwing.
struct Hooks {
  std::function<void()> check_interrupt;
  std::function<void(const char* stage, double fraction)> report_progress;
};

class Crew;

class Context {
 public:
  // With 0 threads, the count comes from available_threads().
  explicit Context(std::size_t threads = 0, Hooks hooks = {});

  std::size_t threads();
  // Long loops call this from any thread. It runs the hooks about every 100 ms, and throws once
  // the call has been cancelled.
  void poll();
  // A hook that throws as a stage ends cancels the call at its next stage or poll. After the last
  // stage, only this throws that exception.
  void throw_if_hook_threw();

 private:
  friend class Crew;
  friend class Progress;
  friend class ParallelLoop;
  using Clock = std::chrono::steady_clock;

  void report(const char* stage, double fraction) const;

  std::size_t threads_;
  Hooks hooks_;
  std::thread::id caller_ = std::this_thread::get_id();
  Clock::time_point last_poll_ = Clock::now();
  std::atomic<bool> cancelled_ = false;
  std::exception_ptr thrown_by_hook_;
  Crew* crew_ = nullptr;
  bool in_parallel_ = false;
  const char* stage_ = nullptr;
  std::size_t stage_total_ = 1;
  std::atomic<std::size_t> stage_done_ = 0;
};

// While it lives, each Pacer on this thread polls `context`, or nothing if that is null.
class PacedBy {
 public:
  explicit PacedBy(Context* context);
  PacedBy(const PacedBy&) = delete;
  ~PacedBy();

 private:
  Context* previous_;
};

// Polls in plain passes, such as copies and checks, which take no Context and are only long on
// millions of rows. A short pass never polls.
class Pacer {
 public:
  static constexpr std::size_t kCells = 1 << 18;

  void passed(std::size_t cells = 1) {
    if ((cells_ += cells) < kCells) return;
    cells_ = 0;
    poll();
  }

 private:
  static void poll();

  std::size_t cells_ = 0;
};

// A named stage of `total` steps. A stage opened inside another one stays silent.
class Progress {
 public:
  Progress(Context& context, const char* stage, std::size_t total);
  Progress(const Progress&) = delete;
  ~Progress();

  // Safe from any thread; also polls.
  void advance(std::size_t steps = 1);

 private:
  Context& context_;
  bool outermost_;
  int pending_exceptions_;
};

}  // namespace outskirts
