#include "outskirts/base/parallel.hpp"

#include <condition_variable>
#include <exception>
#include <mutex>
#include <vector>

namespace outskirts {

class ParallelLoop {
 public:
  ParallelLoop(std::size_t count, std::size_t block, Context& context, const BlockBody& body)
      : count_(count), block_(block), context_(context), body_(body) {}

  void run() {
    const std::size_t blocks = (count_ + block_ - 1) / block_;
    if (context_.in_parallel_ || blocks < 2) return take_blocks();

    const std::size_t wanted = std::min(blocks, context_.threads()) - 1;
    std::vector<std::thread> workers;
    workers.reserve(wanted);
    context_.in_parallel_ = true;
    try {
      while (workers.size() < wanted) workers.emplace_back([this] { work(); });
    } catch (const std::exception&) {
      // The system has no more threads to give; those that started share the work.
    }
    guarded([this] { take_blocks(); });
    guarded([&] { poll_until_finished(workers.size()); });
    for (std::thread& worker : workers) worker.join();
    context_.in_parallel_ = false;
    context_.cancelled_ = false;
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void take_blocks() {
    for (std::size_t begin; (begin = next_.fetch_add(block_)) < count_;) {
      context_.poll();
      body_(begin, std::min(count_, begin + block_));
    }
  }

  void work() {
    // A thread's exception state is allocated on first use, and the C library aborts if that
    // fails. Claim it before the work can use up the memory.
    [[maybe_unused]] volatile int claimed = std::uncaught_exceptions();
    const PacedBy paced(&context_);
    guarded([this] { take_blocks(); });
    const std::lock_guard lock(mutex_);
    ++finished_;
    changed_.notify_one();
  }

  void poll_until_finished(std::size_t workers) {
    const auto all_finished = [&] { return finished_ == workers; };
    // Waking from sleep takes as long as a short block, so first wait briefly without sleeping.
    const auto patience = Context::Clock::now() + std::chrono::microseconds(200);
    while (!all_finished() && Context::Clock::now() < patience) std::this_thread::yield();
    while (!all_finished()) {
      context_.poll();
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, std::chrono::milliseconds(20), all_finished);
    }
  }

  template <class Step>
  void guarded(Step step) {
    try {
      step();
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      context_.cancelled_ = true;
    }
  }

  const std::size_t count_, block_;
  Context& context_;
  const BlockBody& body_;
  std::atomic<std::size_t> next_ = 0, finished_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::exception_ptr failure_;
};

void parallel_for(std::size_t count, std::size_t block, Context& context, const BlockBody& body) {
  ParallelLoop(count, std::max<std::size_t>(block, 1), context, body).run();
}

}  // namespace outskirts
