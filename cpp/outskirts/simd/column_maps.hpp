// One function applied to every cell. For kernels.cpp only.
#pragma once

#include "outskirts/simd/kernels.hpp"
#include "outskirts/simd/powers.hpp"

namespace outskirts::simd {
namespace {

template <class Real>
void rescale(const Rescaling& shared, Real* out) {
  typedef Real Results __attribute__((vector_size(kDoubleLanes * sizeof(Real))));
  const Rescaling own = shared;
  const auto rescaled = [&](Doubles cells) {
    const Doubles scaled = (cells - own.origin) * own.factor;
    return __builtin_convertvector(min(max(scaled, splat(-own.limit)), splat(own.limit)), Results);
  };
  std::size_t i = 0;
  for (; own.step == 1 && i + kDoubleLanes <= own.count; i += kDoubleLanes) {
    store(out + i, rescaled(load(own.cells + i)));
  }
  for (; i < own.count; ++i) out[i] = rescaled(splat(own.cells[i * own.step]))[0];
}

void centre_rows(const Centring& shared, double* out, double* norms) {
  const Centring own = shared;
  const auto rescaled = [&](Doubles moved) {
    return min(max(moved * own.factor, splat(-own.limit)), splat(own.limit));
  };
  for (std::size_t row = 0; row < own.rows; ++row, out += own.columns) {
    const double* cells = own.cells + row * own.step;
    Doubles squares{};
    std::size_t c = 0;
    for (; c + kDoubleLanes <= own.columns; c += kDoubleLanes) {
      const Doubles results = rescaled(load(cells + c) - load(own.origin + c));
      store(out + c, results);
      squares += results * results;
    }
    double norm = folded(squares, [](auto a, auto b) { return a + b; });
    for (; c < own.columns; ++c) {
      out[c] = rescaled(splat(cells[c] - own.origin[c]))[0];
      norm += out[c] * out[c];
    }
    norms[row] = norm;
  }
}

// ln x for x of 1 or more, from the series of 2 atanh((m − 1) / (m + 1)) in the mantissa m.
OUTSKIRTS_INLINE Doubles log(Doubles x) {
  constexpr std::uint64_t kRootOfHalf = 0x3fe6a09e667f3bcd, kTwoToThe52 = 0x4330000000000000;
  const Words exponent = (Words(x) - kRootOfHalf) >> 52;
  const Doubles mantissa = Doubles(Words(x) - (exponent << 52));
  const Doubles ratio = (mantissa - 1.0) / (mantissa + 1.0);
  Doubles series = splat(2.0 / 19);
  OUTSKIRTS_UNROLL
  for (int odd = 17; odd > 0; odd -= 2) series = series * (ratio * ratio) + 2.0 / odd;
  return (Doubles(exponent | kTwoToThe52) - 0x1p52) * 0.6931471805599453 + ratio * series;
}

OUTSKIRTS_INLINE Doubles asinh(Doubles x) {
  const Words sign = Words(x) & (std::uint64_t{1} << 63);
  const Doubles size = Doubles(Words(x) ^ sign);
  return Doubles(Words(log(size + sqrt(size * size + 1.0))) | sign);
}

void draw_in(double* cells, std::size_t count, double factor) {
  for (std::size_t i = 0; i < count; i += kDoubleLanes) {
    if (i + kDoubleLanes <= count) {
      store(cells + i, asinh(load(cells + i)) * factor);
      continue;
    }
    Doubles last{};
    for (std::size_t lane = 0; i + lane < count; ++lane) last[lane] = cells[i + lane];
    last = asinh(last) * factor;
    for (std::size_t lane = 0; i + lane < count; ++lane) cells[i + lane] = last[lane];
  }
}

void gaussian_distances(double* squares, std::size_t count, double gamma) {
  // (1 − exp(−x)) / x, for x so small that the subtraction would lose digits.
  constexpr double kSmall = 0.125;
  constexpr double kSeries[] = {-1. / 3628800, 1. / 362880, -1. / 40320, 1. / 5040, -1. / 720,
                                1. / 120,      -1. / 24,    1. / 6,      -1. / 2,   1};
  const Doubles root = splat(__builtin_sqrt(2.0) * __builtin_sqrt(gamma));
  for (std::size_t i = 0; i < count; i += kDoubleLanes) {
    const Doubles square = load(squares + i), x = min(square * gamma, splat(1000.0));
    const Doubles near = square * polynomial(kSeries, x);
    const Doubles far = 2.0 - 2.0 * exp2(x * -1.4426950408889634);
    store(squares + i, sqrt(x < kSmall ? near : far) * (x < kSmall ? root : splat(1.0)));
  }
}

}  // namespace
}  // namespace outskirts::simd
