#include "outskirts/base/thread_count.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

namespace outskirts {
namespace {

std::size_t affinity_threads() {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1u, std::thread::hardware_concurrency());
}

struct TwoNumbers {
  long first = 0;
  long second = 0;
};

TwoNumbers read_numbers(const char* path) {
  TwoNumbers numbers;
  if (std::FILE* file = std::fopen(path, "r")) {
    if (std::fscanf(file, "%ld %ld", &numbers.first, &numbers.second) < 1) numbers = {};
    std::fclose(file);
  }
  return numbers;
}

// 0 where there is no quota.
std::size_t quota_threads() {
  auto [quota, period] = read_numbers("/sys/fs/cgroup/cpu.max");
  if (period <= 0) {
    quota = read_numbers("/sys/fs/cgroup/cpu/cpu.cfs_quota_us").first;
    period = read_numbers("/sys/fs/cgroup/cpu/cpu.cfs_period_us").first;
  }
  return quota > 0 && period > 0 ? static_cast<std::size_t>((quota + period - 1) / period) : 0;
}

}  // namespace

std::size_t available_threads() {
  static const std::size_t quota = quota_threads();
  std::size_t threads = affinity_threads();
  if (quota > 0) threads = std::min(threads, quota);
  if (const char* text = std::getenv("OMP_NUM_THREADS")) {
    const long asked = std::strtol(text, nullptr, 10);
    if (asked > 0) threads = std::min(threads, static_cast<std::size_t>(asked));
  }
  return threads;
}

}  // namespace outskirts
