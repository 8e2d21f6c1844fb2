#include "outskirts/base/parallel.hpp"

#include <exception>
#include <mutex>

namespace outskirts {

class ParallelLoop {
 public:
  ParallelLoop(std::size_t count, std::size_t block, Context& context, const BlockBody& body)
      : count_(count), block_(block), context_(context), body_(body) {}

  void run() {
    const std::size_t blocks = (count_ + block_ - 1) / block_;
    if (context_.in_parallel_ || blocks < 2) return take_blocks();

    const std::size_t workers = std::min(blocks, context_.threads()) - 1;
    const std::function<void()> share = [this] {
      const PacedBy paced(&context_);
      guarded([this] { take_blocks(); });
    };
    context_.in_parallel_ = true;
    context_.crew_.offer(workers, share);
    guarded([this] { take_blocks(); });
    context_.crew_.withdraw();
    while (!context_.crew_.wait_until_idle(std::chrono::milliseconds(20))) {
      guarded([this] { context_.poll(); });
    }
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
  std::atomic<std::size_t> next_ = 0;
  std::mutex mutex_;
  std::exception_ptr failure_;
};

void parallel_for(std::size_t count, std::size_t block, Context& context, const BlockBody& body) {
  ParallelLoop(count, std::max<std::size_t>(block, 1), context, body).run();
}

}  // namespace outskirts
