// Loops over threads that live for one call, so a forked child inherits nothing.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

#include "outskirts/base/context.hpp"

namespace outskirts {

using BlockBody = std::function<void(std::size_t begin, std::size_t end)>;

// Runs `body` on [0, count) in blocks of `block` items, polling between them. Block borders do
// not depend on the thread count; to reduce, keep a partial result per block (begin / block) and
// combine them in order. One block, or a loop inside another, runs on the current thread. The
// first exception stops the loop and is rethrown.
void parallel_for(std::size_t count, std::size_t block, Context& context, const BlockBody& body);

// A block that takes about 100 µs, enough to pay for starting a thread.
inline std::size_t block_for(double nanoseconds_per_item) {
  return static_cast<std::size_t>(1e5 / std::max(nanoseconds_per_item, 1.0)) + 1;
}

}  // namespace outskirts
