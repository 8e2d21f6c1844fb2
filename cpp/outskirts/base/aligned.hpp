// A vector on cache-line borders whose new elements are left uninitialised.
#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace outskirts {

// First touching small pages can take longer than the work that fills them. Small blocks are left
// as they are.
void ask_for_large_pages(void* memory, std::size_t bytes);

void* allocate_lines(std::size_t bytes);
void free_lines(void* memory, std::size_t bytes) noexcept;

// While it lives, this thread keeps a few freed buffers for their next use. Some hosts, such as
// Dask's workers, have the C library give each back to the system, and touching new pages for every
// block of rows would triple the time. One inside another does nothing.
class Recycling {
 public:
  Recycling();
  Recycling(const Recycling&) = delete;
  ~Recycling();

 private:
  friend void* allocate_lines(std::size_t);
  friend void free_lines(void*, std::size_t) noexcept;

  struct Buffer {
    void* memory;
    std::size_t bytes;
  };
  Buffer kept_[16];
  std::size_t count_ = 0, bytes_ = 0;
};

template <class T>
struct CacheLineAllocator {
  using value_type = T;

  CacheLineAllocator() = default;
  template <class U>
  CacheLineAllocator(const CacheLineAllocator<U>&) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_lines(count * sizeof(T))); }
  void deallocate(T* memory, std::size_t count) { free_lines(memory, count * sizeof(T)); }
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
