#pragma once

#include <cstddef>

namespace outskirts {

// The smallest of the CPU affinity mask, the cgroup's CPU quota and OMP_NUM_THREADS.
std::size_t available_threads();

}  // namespace outskirts
