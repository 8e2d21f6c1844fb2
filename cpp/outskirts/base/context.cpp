#include "outskirts/base/context.hpp"

#include <algorithm>
#include <exception>
#include <utility>

#include "outskirts/base/errors.hpp"
#include "outskirts/base/thread_count.hpp"

namespace outskirts {
namespace {

thread_local Context* pacing = nullptr;

}  // namespace

Context::Context(std::size_t threads, Hooks hooks) : threads_(threads), hooks_(std::move(hooks)) {}

std::size_t Context::threads() {
  if (threads_ == 0) threads_ = available_threads();
  return threads_;
}

void Context::poll() {
  if (cancelled_.load(std::memory_order_relaxed)) throw Cancelled();
  if (std::this_thread::get_id() != caller_) return;
  throw_if_hook_threw();
  if (Clock::now() - last_poll_ < std::chrono::milliseconds(100)) return;
  // A hook may itself call into the core.
  const PacedBy nothing(nullptr);
  if (hooks_.check_interrupt) hooks_.check_interrupt();
  report(stage_ ? stage_ : "working",
         std::min(1.0, static_cast<double>(stage_done_) / static_cast<double>(stage_total_)));
  last_poll_ = Clock::now();
}

void Context::throw_if_hook_threw() {
  if (thrown_by_hook_) std::rethrow_exception(std::exchange(thrown_by_hook_, nullptr));
}

void Context::report(const char* stage, double fraction) const {
  const PacedBy nothing(nullptr);
  if (hooks_.report_progress) hooks_.report_progress(stage, fraction);
}

PacedBy::PacedBy(Context* context) : previous_(std::exchange(pacing, context)) {}

PacedBy::~PacedBy() { pacing = previous_; }

void Pacer::poll() {
  if (pacing) pacing->poll();
}

Progress::Progress(Context& context, const char* stage, std::size_t total)
    : context_(context),
      outermost_(!context.in_parallel_ && context.stage_ == nullptr),
      pending_exceptions_(std::uncaught_exceptions()) {
  if (!outermost_) return;
  context.throw_if_hook_threw();
  context.report(stage, 0);
  context.stage_ = stage;
  context.stage_total_ = std::max<std::size_t>(total, 1);
}

Progress::~Progress() {
  if (!outermost_) return;
  try {
    if (std::uncaught_exceptions() == pending_exceptions_) context_.report(context_.stage_, 1);
  } catch (...) {
    // If a destructor throws, GCC and Clang leak the value that its function was returning.
    context_.thrown_by_hook_ = std::current_exception();
  }
  context_.stage_ = nullptr;
  context_.stage_done_ = 0;
}

void Progress::advance(std::size_t steps) {
  if (outermost_) context_.stage_done_ += steps;
  context_.poll();
}

}  // namespace outskirts
