// Tells a table's data rows from titles, totals and remarks, by what its first data rows look like.
// An ordinary row is settled by its first few cells.
#pragma once

#include <map>
#include <set>

#include "outskirts/cells/format.hpp"
#include "outskirts/tables/rows.hpp"

namespace outskirts::tables {

enum class RowKind : Index {
  kData,
  kDataWithRemark,  // in no named column
  kDataUnlessLast,  // "Total" may be a supplier, and a lone cell a row that was cut short
  kEmpty,
  kHeaderAgain,
  kNotData,
  kTooLong,
};

class RowSorter {
 public:
  // `header_cells` counts the header's cells, empty ones too, and `usual_count` those of most rows.
  // Without a header, `titles` is empty.
  RowSorter(Row titles, std::size_t header_cells, Rows first_rows, std::size_t usual_count);

  std::size_t width() const { return width_; }
  // `counts` holds how many cells each row came with.
  std::vector<RowKind> sort(std::span<const cells::Texts> columns, IndexSpan counts) const;

 private:
  // What the first rows hold in one column.
  struct Profile {
    bool has_values = false;
    bool is_always_filled = false;
    std::size_t filled = 0, with_hash = 0;
    std::map<std::string, std::size_t> counts;
    std::set<std::string> shapes;
  };

  bool is_ordinary(std::span<const cells::Texts> columns, std::size_t row) const;
  RowKind kind_of(const Row& cells, std::size_t count) const;
  bool is_total(const Row& own, std::size_t first) const;
  bool is_title(const std::string& text, const Profile& column) const;

  Row titles_;  // empty, unless they include a word: names that are numbers could be data too
  std::size_t width_, header_cells_, usual_count_;
  std::vector<Profile> profiles_;
};

}  // namespace outskirts::tables
