// A vector on cache-line borders whose new elements are left uninitialised.
#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace outskirts {

// First touching small pages can take longer than the work that fills them. Small blocks are left
// as they are.
void ask_for_large_pages(void* memory, std::size_t bytes);

template <class T>
struct CacheLineAllocator {
  using value_type = T;
  static constexpr std::align_val_t kAlignment{64};

  CacheLineAllocator() = default;
  template <class U>
  CacheLineAllocator(const CacheLineAllocator<U>&) {}

  T* allocate(std::size_t count) {
    void* memory = ::operator new(count * sizeof(T), kAlignment);
    ask_for_large_pages(memory, count * sizeof(T));
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, std::size_t) { ::operator delete(memory, kAlignment); }
  // Zeroing a large scratch buffer would touch pages that may never be used.
  void construct(T* place) { ::new (place) T; }
  bool operator==(const CacheLineAllocator&) const = default;
};

template <class T>
using AlignedVector = std::vector<T, CacheLineAllocator<T>>;

constexpr std::size_t round_up(std::size_t value, std::size_t step) {
  return (value + step - 1) / step * step;
}

}  // namespace outskirts
