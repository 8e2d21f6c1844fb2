// Vector types of the instruction set being compiled. For kernels.cpp only.
#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define OUTSKIRTS_INLINED __attribute__((always_inline))
#define OUTSKIRTS_INLINE inline OUTSKIRTS_INLINED
#define OUTSKIRTS_UNROLL _Pragma("GCC unroll 32")

namespace outskirts::simd {
namespace {

#if defined(__AVX512F__)
constexpr std::size_t kVectorBytes = 64;
#elif defined(__AVX2__)
constexpr std::size_t kVectorBytes = 32;
#else
constexpr std::size_t kVectorBytes = 16;
#endif

typedef double Doubles __attribute__((vector_size(kVectorBytes)));
typedef float Floats __attribute__((vector_size(kVectorBytes)));
typedef std::int32_t Counts __attribute__((vector_size(kVectorBytes)));
typedef std::uint64_t Words __attribute__((vector_size(kVectorBytes)));

constexpr std::size_t kDoubleLanes = kVectorBytes / sizeof(double);
constexpr std::size_t kFloatLanes = kVectorBytes / sizeof(float);
constexpr double kInfinity = __builtin_inf();

template <class Vector, class Real>
OUTSKIRTS_INLINE Vector load_as(const Real* from) {
  Vector vector;
  __builtin_memcpy(&vector, from, sizeof vector);
  return vector;
}
OUTSKIRTS_INLINE Doubles load(const double* from) { return load_as<Doubles>(from); }
OUTSKIRTS_INLINE Floats load(const float* from) { return load_as<Floats>(from); }

template <class Real, class Vector>
OUTSKIRTS_INLINE void store(Real* to, Vector vector) {
  __builtin_memcpy(to, &vector, sizeof vector);
}

// Subtracting zero changes no value, so only the broadcast remains.
OUTSKIRTS_INLINE Doubles splat(double value) { return value - Doubles{}; }
OUTSKIRTS_INLINE Floats splat(float value) { return value - Floats{}; }

template <class Real>
using VectorOf = decltype(splat(Real{}));
template <class Real>
constexpr std::size_t kLanesOf = kVectorBytes / sizeof(Real);

// GCC turns the portable forms of these into several instructions each.
// lanes_at_most sets bit i where a[i] <= b[i].
#if defined(__AVX512F__)
OUTSKIRTS_INLINE Doubles min(Doubles a, Doubles b) { return _mm512_maskz_min_pd(0xff, a, b); }
OUTSKIRTS_INLINE Doubles max(Doubles a, Doubles b) { return _mm512_maskz_max_pd(0xff, a, b); }
OUTSKIRTS_INLINE Floats min(Floats a, Floats b) { return _mm512_maskz_min_ps(0xffff, a, b); }
OUTSKIRTS_INLINE Floats max(Floats a, Floats b) { return _mm512_maskz_max_ps(0xffff, a, b); }
OUTSKIRTS_INLINE unsigned lanes_at_most(Doubles a, Doubles b) {
  return _mm512_cmp_pd_mask(a, b, _CMP_LE_OQ);
}
OUTSKIRTS_INLINE unsigned lanes_at_most(Floats a, Floats b) {
  return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
}
#elif defined(__AVX2__)
OUTSKIRTS_INLINE Doubles min(Doubles a, Doubles b) { return _mm256_min_pd(a, b); }
OUTSKIRTS_INLINE Doubles max(Doubles a, Doubles b) { return _mm256_max_pd(a, b); }
OUTSKIRTS_INLINE Floats min(Floats a, Floats b) { return _mm256_min_ps(a, b); }
OUTSKIRTS_INLINE Floats max(Floats a, Floats b) { return _mm256_max_ps(a, b); }
OUTSKIRTS_INLINE unsigned lanes_at_most(Doubles a, Doubles b) {
  return _mm256_movemask_pd(Doubles(a <= b));
}
OUTSKIRTS_INLINE unsigned lanes_at_most(Floats a, Floats b) {
  return _mm256_movemask_ps(Floats(a <= b));
}
#else
template <class Vector>
OUTSKIRTS_INLINE Vector min(Vector a, Vector b) {
  return a < b ? a : b;
}
template <class Vector>
OUTSKIRTS_INLINE Vector max(Vector a, Vector b) {
  return a > b ? a : b;
}
template <class Vector>
OUTSKIRTS_INLINE unsigned lanes_at_most(Vector a, Vector b) {
  const auto holds = a <= b;
  unsigned bits = 0;
  for (unsigned lane = 0; lane < sizeof a / sizeof a[0]; ++lane) bits |= holds[lane] & (1u << lane);
  return bits;
}
#endif

// A bit for each of up to 64 columns from `first`, where `lanes_from(column)` sets that lane's bit.
// The `columns` must fill a vector at least, since the last one overlaps instead of reading past.
template <class Real, class Lanes>
OUTSKIRTS_INLINE std::uint64_t columns_where(std::size_t first, std::size_t columns,
                                             Lanes lanes_from) {
  constexpr std::size_t kLanes = kLanesOf<Real>;
  std::uint64_t bits = 0;
  for (std::size_t c = first; c < columns && c < first + 64; c += kLanes) {
    const std::size_t from = c + kLanes <= columns ? c : columns - kLanes;
    bits |= std::uint64_t{lanes_from(from) % (1u << kLanes) >> (c - from)} << (c - first);
  }
  return bits;
}

template <class Vector>
OUTSKIRTS_INLINE Vector sqrt(Vector values) {
  OUTSKIRTS_UNROLL
  for (std::size_t lane = 0; lane < sizeof values / sizeof values[0]; ++lane) {
    values[lane] = __builtin_sqrt(values[lane]);
  }
  return values;
}

template <class Real>
OUTSKIRTS_INLINE VectorOf<Real> lane_numbers() {
  constexpr Real numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return load(numbers);
}

// Joins the lanes into one value, half with half.
template <class Vector, class Join>
OUTSKIRTS_INLINE auto folded(Vector values, Join join) {
  if constexpr (sizeof values == 2 * sizeof values[0]) {
    return join(values[0], values[1]);
  } else {
    typedef decltype(+values[0]) Half __attribute__((vector_size(sizeof values / 2)));
    Half halves[2];
    __builtin_memcpy(halves, &values, sizeof values);
    return folded(join(halves[0], halves[1]), join);
  }
}

template <class Vector>
OUTSKIRTS_INLINE auto lowest_lane(Vector values) {
  return folded(values, [](auto a, auto b) { return a < b ? a : b; });
}

// The first of `positions` at which `values` is lowest.
template <class Vector>
OUTSKIRTS_INLINE std::size_t position_of_lowest(Vector values, Vector positions) {
  const Vector lowest = splat(lowest_lane(values));
  return static_cast<std::int64_t>(lowest_lane(values > lowest ? Vector{} + 0x1p52f : positions));
}

}  // namespace
}  // namespace outskirts::simd
