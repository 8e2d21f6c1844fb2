// How a column writes its cells. One definition reads a single cell and a whole column, so the two
// agree to the last bit.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "outskirts/base/matrix.hpp"

namespace outskirts::cells {

inline constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();
// No readable cell has this value.
inline constexpr double kUnreadable = std::numeric_limits<double>::infinity();

// A column of UTF-8 as Arrow holds it: cell i is the bytes from offsets[i] to offsets[i + 1].
class Texts {
 public:
  Texts(std::span<const std::int64_t> offsets, std::string_view bytes);

  std::size_t size() const { return offsets_.size() - 1; }
  std::string_view operator[](std::size_t i) const {
    return bytes_.substr(offsets_[i], offsets_[i + 1] - offsets_[i]);
  }

 private:
  std::span<const std::int64_t> offsets_;
  std::string_view bytes_;
};

class Format {
 public:
  virtual ~Format() = default;

  double read(std::string_view cell) const;
  Values read_all(const Texts& cells, Context& context) const;

 private:
  // The text is trimmed, and not empty.
  virtual std::optional<double> parse(std::string_view text) const = 0;
};

}  // namespace outskirts::cells
