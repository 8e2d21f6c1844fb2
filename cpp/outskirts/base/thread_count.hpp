// How many threads the process may use.
#pragma once

#include <cstddef>
#include <string>

namespace outskirts {

// The least of the CPU affinity, the cgroup quota and OMP_NUM_THREADS. The last two are read by the
// first call only, as OpenMP does: other libraries set that variable for their child processes.
std::size_t available_threads();

// The tightest CPU quota, rounded up, of the groups that a file like /proc/self/cgroup lists and of
// those above them. With no quota, the largest number there is.
std::size_t cgroup_threads(const std::string& memberships, const std::string& mount);

}  // namespace outskirts
