#include "outskirts/base/aligned.hpp"

#include <cstdint>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace outskirts {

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
