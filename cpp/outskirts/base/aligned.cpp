#include "outskirts/base/aligned.hpp"

#include <bit>
#include <cstdint>
#include <iterator>
#include <utility>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace outskirts {
namespace {

constexpr std::align_val_t kLine{64};
constexpr std::size_t kLeastKept = 1 << 16, kMostKept = 1 << 23, kMostKeptInAll = 1 << 24;

thread_local Recycling* recycling = nullptr;

bool may_be_kept([[maybe_unused]] std::size_t bytes) {
#ifdef __SANITIZE_ADDRESS__  // which must see each buffer's true end, and its release
  return false;
#else
  return bytes >= kLeastKept && bytes < kMostKept;
#endif
}

// In few sizes, so that one buffer fits many uses.
std::size_t kept_size(std::size_t bytes) { return round_up(bytes, std::bit_floor(bytes) / 4); }

}  // namespace

void* allocate_lines(std::size_t bytes) {
  if (may_be_kept(bytes)) {
    bytes = kept_size(bytes);
    for (std::size_t i = 0; recycling && i < recycling->count_; ++i) {
      if (recycling->kept_[i].bytes != bytes) continue;
      recycling->bytes_ -= bytes;
      return std::exchange(recycling->kept_[i], recycling->kept_[--recycling->count_]).memory;
    }
  }
  void* memory = ::operator new(bytes, kLine);
  ask_for_large_pages(memory, bytes);
  return memory;
}

void free_lines(void* memory, std::size_t bytes) noexcept {
  if (!may_be_kept(bytes) || !recycling || recycling->count_ == std::size(recycling->kept_) ||
      recycling->bytes_ > kMostKeptInAll) {
    return ::operator delete(memory, kLine);
  }
  recycling->kept_[recycling->count_++] = {memory, kept_size(bytes)};
  recycling->bytes_ += kept_size(bytes);
}

Recycling::Recycling() {
  if (!recycling) recycling = this;
}

Recycling::~Recycling() {
  if (recycling == this) recycling = nullptr;
  while (count_ > 0) ::operator delete(kept_[--count_].memory, kLine);
}

void ask_for_large_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  constexpr std::size_t kLargePage = 2 << 20;
  if (bytes < 2 * kLargePage) return;
  const auto begin = reinterpret_cast<std::uintptr_t>(memory), first = round_up(begin, kLargePage);
  madvise(reinterpret_cast<void*>(first), (begin + bytes - first) / kLargePage * kLargePage,
          MADV_HUGEPAGE);
#endif
}

}  // namespace outskirts
