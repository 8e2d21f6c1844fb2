#include "outskirts/tables/row_sorter.hpp"

#include "outskirts/base/errors.hpp"
#include "outskirts/cells/cursor.hpp"

namespace outskirts::tables {
namespace {

using cells::equal_but_for_case;
using cells::Kind;

constexpr std::size_t kWidest = 1 << 20;

// A file that passed through programs with different separators keeps stray ones as cells.
std::string_view content_of(std::string_view cell) {
  cell = cells::trimmed(cell);
  return cell.find_first_not_of(",; ") == std::string_view::npos ? std::string_view() : cell;
}

// "Total", "Subtotal:", "North total" or "Totals for May", but not "TotalEnergies".
bool speaks_of_total(std::string_view text) {
  for (cells::Cursor cursor{text}; !cursor.done(); cursor.rest.remove_prefix(1)) {
    cells::Cursor ahead = cursor;
    if (!ahead.take("total")) continue;
    ahead.take('s');
    if (ahead.take_while(cells::is_letter).empty()) return true;
  }
  return equal_but_for_case(text, "sum") || equal_but_for_case(text, "sum:");
}

bool is_bare_total(std::string_view text) {
  cells::Cursor cursor{text};
  const bool is_word = cursor.take_any({"grand total", "totals", "total", "sum"});
  cursor.take(':');
  return is_word && cursor.done();
}

// As "#DIV/0!" and "#N/A" are.
bool is_sheet_error(std::string_view text) {
  return text.starts_with('#') &&
         text.find_first_not_of("#ABCDEFGHIJKLMNOPQRSTUVWXYZ/0!?") == std::string_view::npos;
}

std::size_t first_filled(const Row& row) {
  return std::ranges::find_if_not(row, &std::string::empty) - row.begin();
}

// At the end, a column with no name and hardly a cell holds remarks, or nothing.
std::size_t width_under(const Row& titles, std::size_t header_cells, Rows rows) {
  std::vector<std::size_t> lengths{0};
  for (const Row& row : rows) lengths.push_back(length_of(row));
  std::ranges::sort(lengths);
  return std::max(length_of(titles), std::min(lengths[lengths.size() * 9 / 10], header_cells));
}

}  // namespace

RowSorter::RowSorter(Row titles, std::size_t header_cells, Rows first_rows, std::size_t usual_count)
    : width_(titles.empty() ? usual_count : width_under(titles, header_cells, first_rows)),
      header_cells_(std::max(header_cells, width_)),
      usual_count_(usual_count) {
  require(width_ <= kWidest, "The table has too many columns.");
  const auto is_word = [](const std::string& cell) { return cells::kind_of(cell) == Kind::kWord; };
  if (std::ranges::any_of(titles, is_word)) titles_ = std::move(titles);
  // The first rows may themselves include titles and totals.
  std::vector<Row> full;
  std::ranges::copy_if(first_rows, std::back_inserter(full),
                       [](const Row& row) { return filled_cells(row) > 1; });
  for (std::size_t column = 0; column < width_; ++column) {
    Profile& profile = profiles_.emplace_back();
    profile.has_values = usual_kind(full, column) != Kind::kWord;
    profile.is_always_filled = !full.empty();
    for (const Row& row : full) {
      const std::string text(cell_of(row, column));
      if (text.empty()) {
        profile.is_always_filled &= speaks_of_total(row[first_filled(row)]);
        continue;
      }
      ++profile.filled;
      profile.with_hash += text.starts_with('#');
      ++profile.counts[text];
      profile.shapes.insert(cells::shape_of(text));
    }
  }
}

std::vector<RowKind> RowSorter::sort(std::span<const cells::Texts> columns,
                                     IndexSpan counts) const {
  for (const cells::Texts& column : columns) {
    require(column.size() == counts.size(), "Give each row a cell in each column.");
  }
  std::vector<RowKind> kinds(counts.size(), RowKind::kData);
  Pacer pacer;
  for (std::size_t row = 0; row < counts.size(); ++row, pacer.passed(16)) {
    if (is_ordinary(columns, row)) continue;
    Row cells(std::max(columns.size(), width_));
    for (std::size_t c = 0; c < columns.size(); ++c) cells[c] = content_of(columns[c][row]);
    kinds[row] = kind_of(cells, counts[row]);
  }
  return kinds;
}

// Its first two cells are filled, the first is nothing special, and no cell lies past the table.
bool RowSorter::is_ordinary(std::span<const cells::Texts> columns, std::size_t row) const {
  if (width_ < 2 || columns.size() < 2 || content_of(columns[1][row]).empty()) return false;
  const std::string_view first = content_of(columns[0][row]);
  if (first.empty() || first.starts_with('#') || speaks_of_total(first)) return false;
  const auto is_blank = [row](const cells::Texts& column) { return column[row].empty(); };
  return !equal_but_for_case(first, cell_of(titles_, 0)) &&
         std::ranges::all_of(columns.subspan(std::min(width_, columns.size())), is_blank);
}

RowKind RowSorter::kind_of(const Row& cells, std::size_t count) const {
  const Row own(cells.begin(), cells.begin() + width_);
  const std::size_t filled = filled_cells(own), first = first_filled(own);
  if (filled == 0) return filled_cells(cells) == 0 ? RowKind::kEmpty : RowKind::kNotData;
  bool is_header = !titles_.empty();
  for (std::size_t c = 0; c < width_; ++c)
    is_header &= equal_but_for_case(own[c], cell_of(titles_, c));
  if (is_header) return RowKind::kHeaderAgain;

  const std::string& text = own[first];
  const Profile& column = profiles_[first];
  if (width_ > 1 && !is_sheet_error(text) && cells::kind_of(text) == Kind::kWord) {
    const bool is_comment = text[0] == '#' && 2 * column.with_hash <= column.filled &&
                            (count != usual_count_ || column.has_values);
    if (is_comment || (filled == 1 ? is_title(text, column) : is_total(own, first))) {
      return RowKind::kNotData;
    }
  }
  // A cell right after the last column was pushed there by a stray separator, unless the header
  // left it a place.
  if (count > header_cells_ && !cell_of(cells, width_).empty()) return RowKind::kTooLong;
  if (length_of(cells) > width_) return RowKind::kDataWithRemark;
  const bool is_known = column.counts.contains(text) && column.counts.at(text) > 1;
  const bool may_close = (is_bare_total(text) && !is_known) || (count == 1 && width_ > 2);
  return may_close ? RowKind::kDataUnlessLast : RowKind::kData;
}

// A total leaves cells blank that the data fills, or has its word where values stand.
bool RowSorter::is_total(const Row& own, std::size_t first) const {
  if (!speaks_of_total(own[first])) return false;
  bool has_gap = false;
  for (std::size_t c = 0; c < width_; ++c)
    has_gap |= profiles_[c].is_always_filled && own[c].empty();
  return has_gap || profiles_[first].has_values || cells::Cursor{own[first]}.take("sub");
}

// A lone word is a title, unless its column holds such words.
bool RowSorter::is_title(const std::string& text, const Profile& column) const {
  if (column.has_values) return true;
  // Beside one other column, a lone word is as likely a rare category with a blank.
  if (width_ == 2 && text.find(' ') == std::string::npos) return false;
  const bool is_category = width_ > 2 && 4 * column.counts.size() < column.filled;
  return !(is_category ? column.counts.contains(text)
                       : column.shapes.contains(cells::shape_of(text)));
}

}  // namespace outskirts::tables
