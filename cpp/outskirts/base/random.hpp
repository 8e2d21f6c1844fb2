// Random numbers that are the same on every platform, which <random>'s distributions are not.
#pragma once

#include <cstdint>

#include "outskirts/base/matrix.hpp"

namespace outskirts {

// The SplitMix64 finaliser (Steele, Lea and Flood, 2014).
constexpr std::uint64_t mix_bits(std::uint64_t bits) {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

class Random {
 public:
  // Parallel tasks each take their own `stream`, so thread count cannot change a draw.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0)
      : state_(mix_bits(mix_bits(seed + 1) + stream)) {}

  std::uint64_t bits() { return mix_bits(state_ += 0x9e3779b97f4a7c15); }
  // In [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }
  // In [0, bound), for bound <= 2^32.
  Index below(std::size_t bound) { return static_cast<Index>(((bits() >> 32) * bound) >> 32); }
  double normal();

  void shuffle(std::span<Index> items);
  // min(most, count) distinct positions below `count`, ascending.
  Indices sample(std::size_t count, std::size_t most);
  // A position drawn in proportion to its weight.
  Index weighted(ValueSpan weights);
  // `count` of them, in random order. Each comes up as often as expected, rounded up or down.
  Indices weighted(ValueSpan weights, std::size_t count);

 private:
  std::uint64_t state_;
};

}  // namespace outskirts
