// 2^x, exact at integers. Each form has a floor, so that weighted sums stay clear of the very slow
// subnormal numbers. For kernels.cpp only.
#pragma once

#include "outskirts/simd/vectors.hpp"

namespace outskirts::simd {
namespace {

// Highest power first.
template <class Real, std::size_t kCount>
OUTSKIRTS_INLINE VectorOf<Real> polynomial(const Real (&coefficients)[kCount], VectorOf<Real> x) {
  VectorOf<Real> value = splat(coefficients[0]);
  OUTSKIRTS_UNROLL
  for (std::size_t i = 1; i < kCount; ++i) value = value * x + coefficients[i];
  return value;
}

// For x below 1023, within a relative 3e-14, and never below 2^-500.
OUTSKIRTS_INLINE Doubles exp2(Doubles x) {
  x = max(x, splat(-500.0));
#ifdef __AVX512F__
  // One instruction looks up 2^(i/16), which leaves the polynomial a sixteenth of the range.
  constexpr double kRounder = 0x1.8p48;
  static constexpr double kSixteenths[] = {1.0,
                                           1.0442737824274138,
                                           1.0905077326652577,
                                           1.1387886347566916,
                                           1.189207115002721,
                                           1.241857812073484,
                                           1.2968395546510096,
                                           1.3542555469368927,
                                           1.4142135623730951,
                                           1.4768261459394993,
                                           1.5422108254079407,
                                           1.6104903319492543,
                                           1.681792830507429,
                                           1.7562521603732995,
                                           1.8340080864093424,
                                           1.9152065613971474};
  constexpr double kCoefficients[] = {0.0013333290207189269, 0.00961833855048999,
                                      0.05550410871386193,   0.24022650689581368,
                                      0.6931471805599333,    1.0};
  // The shift that sets the exponent brings i along, so the table has it taken off.
  constexpr Words kPlaces = {0, 1, 2, 3, 4, 5, 6, 7};
  const Words first = Words(load(kSixteenths)) - (kPlaces << 48);
  const Words second = Words(load(kSixteenths + 8)) - ((kPlaces + 8) << 48);
  const Doubles rounded = x + kRounder;
  const Words root =
      Words(_mm512_permutex2var_epi64(__m512i(first), __m512i(rounded), __m512i(second)));
  return Doubles(root + (Words(rounded) << 48)) *
         polynomial(kCoefficients, x - (rounded - kRounder));
#else
  constexpr double kRounder = 0x1.8p52;
  constexpr double kCoefficients[] = {1.0135197767874892e-07, 1.3258416653724926e-06,
                                      1.5253069755056773e-05, 0.00015403440462955132,
                                      0.001333355745899654,   0.009618129181846935,
                                      0.05550410866978109,    0.24022650695719439,
                                      0.6931471805598507,     1.0};
  const Doubles rounded = x + kRounder;
  const Doubles power = polynomial(kCoefficients, x - (rounded - kRounder));
  return Doubles(Words(power) + (Words(rounded) << 52));
#endif
}

// For x below 127, within a relative 2e-7, and never below 2^-60.
OUTSKIRTS_INLINE Floats exp2(Floats x) {
  typedef std::uint32_t Bits __attribute__((vector_size(kVectorBytes)));
  constexpr float kRounder = 0x1.8p23f;
  constexpr float kCoefficients[] = {0.0013264724f, 0.009671513f, 0.055507338f,
                                     0.24022242f,   0.69314698f,  1.0f};
  x = max(x, splat(-60.0f));
  const Floats rounded = x + kRounder;
  const Floats power = polynomial(kCoefficients, x - (rounded - kRounder));
  return Floats(Bits(power) + (Bits(rounded) << 23));
}

}  // namespace
}  // namespace outskirts::simd
