#include "outskirts/base/parallel.hpp"

#include <exception>

#include "outskirts/base/aligned.hpp"

namespace outskirts {
namespace {

// Waking from sleep takes as long as a short block, so a thread first waits briefly without.
template <class Condition>
bool soon(Condition holds) {
  const auto patience = std::chrono::steady_clock::now() + std::chrono::microseconds(300);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > patience) return false;
    std::this_thread::yield();
  }
  return true;
}

}  // namespace

class ParallelLoop {
 public:
  ParallelLoop(std::size_t count, std::size_t block, Context& context, const BlockBody& body)
      : count_(count), block_(block), context_(context), body_(body) {}

  void run() {
    const std::size_t blocks = (count_ + block_ - 1) / block_;
    if (context_.in_parallel_ || blocks < 2 || context_.threads() < 2) return take_blocks();

    const Crew unless_there_is_one(context_);
    Crew& crew = *context_.crew_;
    context_.in_parallel_ = true;
    crew.offer(*this, std::min(blocks, context_.threads()) - 1);
    join_in();
    crew.withdraw();
    while (!crew.wait_until_idle()) guarded([this] { context_.poll(); });
    context_.in_parallel_ = false;
    context_.cancelled_ = false;
    if (failure_) std::rethrow_exception(failure_);
  }

  void join_in() {
    guarded([this] { take_blocks(); });
  }

 private:
  void take_blocks() {
    const Recycling recycling;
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

Crew::Crew(Context& context) : context_(context) {
  if (!context.crew_) context.crew_ = this;
}

Crew::~Crew() {
  if (context_.crew_ != this) return;
  context_.crew_ = nullptr;
  if (workers_.empty()) return;
  {
    const std::lock_guard lock(mutex_);
    dismissed_ = true;
    ++offers_;
  }
  offered_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void Crew::offer(ParallelLoop& loop, std::size_t workers) {
  {
    const std::lock_guard lock(mutex_);
    loop_ = &loop;
    ++offers_;
  }
  for (std::size_t i = 0; i < std::min(workers, workers_.size()); ++i) offered_.notify_one();
  try {
    while (workers_.size() < workers) workers_.emplace_back([this] { work(); });
  } catch (const std::exception&) {
    // The system has no more threads to give; those that started share the work.
  }
}

void Crew::withdraw() {
  const std::lock_guard lock(mutex_);
  loop_ = nullptr;
}

bool Crew::wait_until_idle() {
  const auto is_idle = [this] { return busy_ == 0; };
  if (soon(is_idle)) return true;
  std::unique_lock lock(mutex_);
  return idle_.wait_for(lock, std::chrono::milliseconds(20), is_idle);
}

void Crew::work() {
  // A thread's exception state is allocated on first use, and the C library aborts if that
  // fails. Claim it before the work can use up the memory.
  [[maybe_unused]] volatile int claimed = std::uncaught_exceptions();
  const PacedBy paced(&context_);
  for (std::size_t seen = 0;;) {
    const auto has_news = [&] { return offers_ != seen; };
    soon(has_news);
    std::unique_lock lock(mutex_);
    offered_.wait(lock, has_news);
    seen = offers_;
    if (dismissed_) return;
    ParallelLoop* const loop = loop_;
    if (!loop) continue;
    ++busy_;
    lock.unlock();
    loop->join_in();
    lock.lock();
    if (--busy_ == 0) idle_.notify_one();
  }
}

void parallel_for(std::size_t count, std::size_t block, Context& context, const BlockBody& body) {
  ParallelLoop(count, std::max<std::size_t>(block, 1), context, body).run();
}

}  // namespace outskirts
