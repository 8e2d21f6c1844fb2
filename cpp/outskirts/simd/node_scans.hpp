// Scans of a tree node's rows. Lanes run across columns, so one pass tries a split on every
// column at once. For kernels.cpp only.
#pragma once

#include "outskirts/simd/kernels.hpp"
#include "outskirts/simd/vectors.hpp"

namespace outskirts::simd {
namespace {

void widen_ranges(const NodeRows& node, float* low, float* high) {
  for (std::size_t column = 0; column < node.stride; column += kFloatLanes) {
    const auto cells = [&](std::size_t i) {
      return load(node.cells + node.picks[i] * node.stride + column);
    };
    Floats lowest = min(load(low + column), cells(node.count - 1));
    Floats highest = max(load(high + column), cells(node.count - 1));
    for (std::size_t i = 0; i + 1 < node.count; i += 2) {
      lowest = min(lowest, min(cells(i), cells(i + 1)));
      highest = max(highest, max(cells(i), cells(i + 1)));
    }
    store(low + column, lowest);
    store(high + column, highest);
  }
}

void count_at_most(const NodeRows& node, const float* thresholds, float* counts) {
  typedef std::int32_t Counts __attribute__((vector_size(kVectorBytes)));
  for (std::size_t column = 0; column < node.stride; column += kFloatLanes) {
    const Floats threshold = load(thresholds + column);
    Counts count{};
    for (std::size_t i = 0; i < node.count; ++i) {
      count -= load(node.cells + node.picks[i] * node.stride + column) <= threshold;
    }
    store(counts + column, __builtin_convertvector(count, Floats));
  }
}

}  // namespace
}  // namespace outskirts::simd
