#include <array>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "outskirts/simd/cpu_support.hpp"
#include "outskirts/simd/kernels.hpp"

namespace outskirts::simd {

extern const Kernels baseline, avx2, avx512;

namespace {

std::array<const Kernels*, 4> detect() {
  std::array<const Kernels*, 4> tables{&baseline};
#ifdef __x86_64__
  const CpuSupport support = cpu_support();
  if (support.avx2) tables[1] = &avx2;
  if (support.avx512) tables[2] = &avx512;
#endif
  return tables;
}

const Kernels& choose() {
  const char* variable = std::getenv("OUTSKIRTS_SIMD");
  const std::string asked = variable ? variable : "";
  const Kernels* widest = nullptr;
  std::string names;
  for (const Kernels* const* table = supported_kernels(); *table; ++table) {
    if (asked == (*table)->name) return **table;
    names += std::string(widest ? ", " : "") + (*table)->name;
    widest = *table;
  }
  if (asked.empty()) return *widest;
  throw std::invalid_argument("OUTSKIRTS_SIMD is '" + asked + "', but this CPU supports " + names +
                              ". Choose one of those, or unset it.");
}

}  // namespace

const Kernels* const* supported_kernels() {
  static const auto tables = detect();
  return tables.data();
}

const Kernels& kernels() {
  static const Kernels& chosen = choose();
  return chosen;
}

}  // namespace outskirts::simd
