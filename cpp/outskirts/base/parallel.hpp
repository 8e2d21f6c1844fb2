// Loops over threads that live for one call, so a forked child inherits nothing.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <vector>

#include "outskirts/base/context.hpp"

namespace outskirts {

using BlockBody = std::function<void(std::size_t begin, std::size_t end)>;

// Runs `body` on [0, count) in blocks of `block` items, polling between them. Block borders do
// not depend on the thread count; to reduce, keep a partial result per block (begin / block) and
// combine them in order. One block, or a loop inside another, runs on the current thread. The
// first exception stops the loop and is rethrown.
void parallel_for(std::size_t count, std::size_t block, Context& context, const BlockBody& body);

class ParallelLoop;

// While it lives, the context's loops share their threads, which pays where loops are many and
// short. It starts threads only as loops need them. One inside another does nothing.
class Crew {
 public:
  explicit Crew(Context& context);
  Crew(const Crew&) = delete;
  ~Crew();

 private:
  friend class ParallelLoop;

  // Workers join the loop until it is withdrawn. It never waits for one that comes late.
  void offer(ParallelLoop& loop, std::size_t workers);
  void withdraw();
  // False after some milliseconds, so that the caller can poll.
  bool wait_until_idle();
  void work();

  Context& context_;
  std::vector<std::thread> workers_;
  std::mutex mutex_;
  std::condition_variable offered_, idle_;
  std::atomic<std::size_t> offers_ = 0, busy_ = 0;
  ParallelLoop* loop_ = nullptr;
  bool dismissed_ = false;
};

// A block that takes about 100 µs, enough to pay for starting a thread.
inline std::size_t block_for(double nanoseconds_per_item) {
  return static_cast<std::size_t>(1e5 / std::max(nanoseconds_per_item, 1.0)) + 1;
}

}  // namespace outskirts
