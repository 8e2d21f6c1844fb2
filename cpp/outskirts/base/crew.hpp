// The worker threads of one Context. They start when first needed and end with it, so the many
// short loops of a small fit pay for one start.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace outskirts {

class Crew {
 public:
  Crew() = default;
  Crew(const Crew&) = delete;
  ~Crew();

  // Each worker that is ready before withdraw() runs `job` once. The job must not throw, and must
  // live until the crew is idle again.
  void offer(std::size_t workers, const std::function<void()>& job);
  void withdraw();
  // Whether every worker finished within `patience`.
  bool wait_until_idle(std::chrono::milliseconds patience);

 private:
  void work();

  std::mutex mutex_;
  std::condition_variable offered_, finished_;
  const std::function<void()>* job_ = nullptr;
  bool dismissed_ = false;
  std::atomic<std::size_t> offers_ = 0, busy_ = 0;
  std::vector<std::thread> workers_;
};

}  // namespace outskirts
