// Scans for trees. While growing, lanes run across columns, so one pass tries a split on every
// column at once; while scoring, they run across rows. For kernels.cpp only.
#pragma once

#include "outskirts/simd/kernels.hpp"
#include "outskirts/simd/vectors.hpp"

namespace outskirts::simd {
namespace {

typedef std::int32_t Counts __attribute__((vector_size(kVectorBytes)));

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
  for (std::size_t column = 0; column < node.stride; column += kFloatLanes) {
    const Floats threshold = load(thresholds + column);
    Counts count{};
    for (std::size_t i = 0; i < node.count; ++i) {
      count -= load(node.cells + node.picks[i] * node.stride + column) <= threshold;
    }
    store(counts + column, __builtin_convertvector(count, Floats));
  }
}

void route(const Routing& shared, std::uint32_t* leaves) {
  constexpr std::size_t kVectors = 8;
  const Routing tree = shared;
  const auto everywhere = [](std::uint32_t node) {
    return Counts{} + static_cast<std::int32_t>(node);
  };
  for (std::size_t first = 0; first < kRoutedRows; first += kVectors * kFloatLanes) {
    Counts at[kVectors];
    OUTSKIRTS_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) at[v] = everywhere(tree.root);
    for (std::size_t i = 0; i < tree.split_count; ++i) {
      const std::uint32_t node = tree.splits[i];
      const float* cells = tree.cells + tree.columns[i] * kRoutedRows + first;
      const Floats threshold = splat(tree.thresholds[node]);
      const Counts here = everywhere(node), left = everywhere(tree.children[node]),
                   right = left + 1;
      OUTSKIRTS_UNROLL
      for (std::size_t v = 0; v < kVectors; ++v) {
        const Counts next = load(cells + v * kFloatLanes) > threshold ? right : left;
        at[v] = at[v] == here ? next : at[v];
      }
    }
    OUTSKIRTS_UNROLL
    for (std::size_t v = 0; v < kVectors; ++v) store(leaves + first + v * kFloatLanes, at[v]);
  }
}

}  // namespace
}  // namespace outskirts::simd
