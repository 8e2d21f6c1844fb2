#include "outskirts/cells/format.hpp"

#include "outskirts/base/errors.hpp"
#include "outskirts/base/parallel.hpp"
#include "outskirts/cells/cursor.hpp"

namespace outskirts::cells {

Texts::Texts(std::span<const std::int64_t> offsets, std::string_view bytes)
    : offsets_(offsets), bytes_(bytes) {
  require(!offsets.empty() && offsets.front() >= 0 && std::ranges::is_sorted(offsets) &&
              static_cast<std::size_t>(offsets.back()) <= bytes.size(),
          "The offsets must ascend within the bytes.");
}

double Format::read(std::string_view cell) const {
  const std::string_view text = trimmed(cell);
  return text.empty() ? kNoValue : parse(text).value_or(kUnreadable);
}

Values Format::read_all(const Texts& cells, Context& context) const {
  Values values(cells.size());
  parallel_for(values.size(), block_for(25), context, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) values[i] = read(cells[i]);
  });
  return values;
}

}  // namespace outskirts::cells
