#include "outskirts/base/thread_count.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

namespace outskirts {
namespace {

constexpr std::size_t kNoLimit = std::numeric_limits<std::size_t>::max();

std::size_t affinity_threads() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1u, std::thread::hardware_concurrency());
}

// Version 2 keeps both numbers in one file, and version 1 has a file for each.
std::size_t quota_of(const std::string& group) {
  long quota = 0, period = 0;
  if (!(std::ifstream(group + "/cpu.max") >> quota >> period)) {
    std::ifstream(group + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(group + "/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? static_cast<std::size_t>((quota + period - 1) / period)
                                 : kNoLimit;
}

std::size_t threads_asked() {
  const char* text = std::getenv("OMP_NUM_THREADS");
  const long asked = text ? std::strtol(text, nullptr, 10) : 0;
  return asked > 0 ? static_cast<std::size_t>(asked) : kNoLimit;
}

}  // namespace

std::size_t cgroup_threads(const std::string& memberships, const std::string& mount) {
  std::size_t threads = kNoLimit;
  std::ifstream lines(memberships);
  // Each line is "number:controllers:path". Version 2 names no controller.
  for (std::string number, controllers, path; std::getline(lines, number, ':') &&
                                              std::getline(lines, controllers, ':') &&
                                              std::getline(lines, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) {
      continue;
    }
    const std::string root = controllers.empty() ? mount : mount + "/cpu";
    // A quota on any group above this one holds too. In a container, only the root may be visible.
    for (std::size_t end = path.size(); end != std::string::npos;
         end = end == 0 ? std::string::npos : path.rfind('/', end - 1)) {
      threads = std::min(threads, quota_of(root + path.substr(0, end)));
    }
  }
  return threads;
}

std::size_t available_threads() {
  static const std::size_t limit =
      std::min(threads_asked(), cgroup_threads("/proc/self/cgroup", "/sys/fs/cgroup"));
  return std::min(affinity_threads(), limit);
}

}  // namespace outskirts
