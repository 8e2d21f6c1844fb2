// Which kernels this CPU and its operating system can run.
#pragma once

namespace outskirts::simd {

struct CpuSupport {
  bool avx2 = false;    // with FMA
  bool avx512 = false;  // F, DQ, BW and VL, and all of the above
};

CpuSupport cpu_support();

}  // namespace outskirts::simd
