// A Bloom filter that keeps each key's bits in one word, so a look-up is one memory access.
#pragma once

#include <cstdint>
#include <vector>

#include "outskirts/base/random.hpp"

namespace outskirts::neighbors {

class BloomFilter {
 public:
  // Without words, it lets every key pass.
  BloomFilter() = default;
  // Filters with different salts err on different keys.
  BloomFilter(std::size_t bits, std::uint64_t salt) : words_((bits + 63) / 64), salt_(salt) {}

  std::size_t bits() const { return 64 * words_.size(); }
  void add(std::uint64_t key) {
    const std::uint64_t hash = mix_bits(key + salt_);
    if (!words_.empty()) words_[word_of(hash)] |= mask_of(hash);
  }
  bool may_hold(std::uint64_t key) const {
    const std::uint64_t hash = mix_bits(key + salt_), mask = mask_of(hash);
    return words_.empty() || (words_[word_of(hash)] & mask) == mask;
  }

 private:
  std::size_t word_of(std::uint64_t hash) const { return ((hash >> 32) * words_.size()) >> 32; }
  static std::uint64_t mask_of(std::uint64_t hash) {
    std::uint64_t mask = 0;
    for (int shift = 0; shift < 30; shift += 6) mask |= std::uint64_t{1} << ((hash >> shift) & 63);
    return mask;
  }

  std::vector<std::uint64_t> words_;
  std::uint64_t salt_ = 0;
};

}  // namespace outskirts::neighbors
