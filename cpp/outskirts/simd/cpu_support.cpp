// __builtin_cpu_supports needs a runtime library that clang-cl does not link, so ask the CPU.
#include "outskirts/simd/cpu_support.hpp"

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace outskirts::simd {

CpuSupport cpu_support() {
  CpuSupport support;
#ifdef __x86_64__
  const auto has = [](unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; };
  unsigned a, b, c, d;
  if (!__get_cpuid(1, &a, &b, &c, &d) || !has(c, bit_OSXSAVE | bit_AVX | bit_FMA)) return support;
  if (!__get_cpuid_count(7, 0, &a, &b, &c, &d)) return support;

  // The system must also save the wide registers when it switches threads.
  constexpr unsigned kAvxState = 0x06, kAvx512State = 0xe0;
  unsigned saved;
  __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
  support.avx2 = has(saved, kAvxState) && has(b, bit_AVX2);
  support.avx512 = support.avx2 && has(saved, kAvx512State) &&
                   has(b, bit_AVX512F | bit_AVX512DQ | bit_AVX512BW | bit_AVX512VL);
#endif
  return support;
}

}  // namespace outskirts::simd
