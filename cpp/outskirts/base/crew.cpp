#include "outskirts/base/crew.hpp"

#include <exception>

namespace outskirts {
namespace {

// Waking from sleep takes as long as a short block of work, so first wait without sleeping.
template <class Ready>
void wait_briefly(Ready ready) {
  using Clock = std::chrono::steady_clock;
  const auto end = Clock::now() + std::chrono::microseconds(300);
  while (!ready() && Clock::now() < end) std::this_thread::yield();
}

}  // namespace

Crew::~Crew() {
  {
    const std::lock_guard lock(mutex_);
    dismissed_ = true;
    ++offers_;
  }
  offered_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void Crew::offer(std::size_t workers, const std::function<void()>& job) {
  {
    const std::lock_guard lock(mutex_);
    job_ = &job;
    ++offers_;
  }
  offered_.notify_all();
  try {
    while (workers_.size() < workers) workers_.emplace_back([this] { work(); });
  } catch (const std::exception&) {
    // The system has no more threads to give; those that started share the work.
  }
}

void Crew::withdraw() {
  const std::lock_guard lock(mutex_);
  job_ = nullptr;
}

bool Crew::wait_until_idle(std::chrono::milliseconds patience) {
  const auto idle = [this] { return busy_ == 0; };
  wait_briefly(idle);
  if (idle()) return true;
  std::unique_lock lock(mutex_);
  return finished_.wait_for(lock, patience, idle);
}

void Crew::work() {
  // A thread's exception state is allocated on first use, and the C library aborts if that fails.
  // Claim it before the work can use up the memory.
  [[maybe_unused]] volatile int claimed = std::uncaught_exceptions();
  for (std::size_t seen = 0;;) {
    const auto has_news = [&] { return offers_ != seen; };
    wait_briefly(has_news);
    std::unique_lock lock(mutex_);
    offered_.wait(lock, has_news);
    seen = offers_;
    if (dismissed_) return;
    if (!job_) continue;
    const std::function<void()>& job = *job_;
    ++busy_;
    lock.unlock();
    job();
    lock.lock();
    --busy_;
    finished_.notify_one();
  }
}

}  // namespace outskirts
