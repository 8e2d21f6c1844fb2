#include "outskirts/tables/even_rows.hpp"

#include <algorithm>

#include "outskirts/base/errors.hpp"

namespace outskirts::tables {
namespace {

// Stands in for a separator of several bytes.
constexpr char kUnitSeparator = '\x1f';
constexpr std::size_t kNowhere = std::string_view::npos;

enum class Ending { kWhole, kMisquoted, kUnfinished };

// Copies one row after another to `text`, without line ends.
class RowCopier {
 public:
  RowCopier(const cells::Texts& lines, const Dialect& dialect, char separator, std::string& text)
      : lines_(lines), dialect_(dialect), separator_(separator), text_(text) {}

  // Of the latest row: its cells, those up to the last filled one, and the line after it.
  std::size_t count = 0, length = 0, next_line = 0;

  Ending copy_row() {
    rest_ = lines_[next_line++];
    if (copy_if_plain()) return Ending::kWhole;
    std::size_t filled_end = text_.size();
    for (count = length = 1;; ++count) {
      skip_spaces();
      const std::size_t before = text_.size();
      if (rest_.starts_with(dialect_.quote)) {
        if (const Ending ending = copy_quoted(); ending != Ending::kWhole) return ending;
      }
      const std::size_t end = find_separator();
      text_.append(rest_.substr(0, end));
      if (text_.size() > before) length = count, filled_end = text_.size();
      if (end == kNowhere) break;
      rest_.remove_prefix(end + dialect_.separator.size());
      if (separator_ == ' ' && rest_.find_first_not_of(' ') == kNowhere) break;
      text_.push_back(separator_);
    }
    text_.resize(filled_end);
    return Ending::kWhole;
  }

 private:
  // Most lines have no quote, and no cell that starts with a space, so they are copied whole.
  bool copy_if_plain() {
    if (dialect_.separator.size() > 1 || dialect_.escapes || separator_ == ' ') return false;
    if (rest_.empty() || rest_[0] == ' ' || rest_.find(dialect_.quote) != kNowhere) return false;
    unsigned separators = rest_.back() == separator_, spaces = 0;
    for (std::size_t at = 1; at < rest_.size(); ++at) {
      separators += rest_[at - 1] == separator_;
      spaces += unsigned{rest_[at - 1] == separator_} & unsigned{rest_[at] == ' '};
    }
    if (spaces > 0) return false;
    const std::size_t filled = rest_.find_last_not_of(separator_) + 1;
    count = separators + 1;
    length = count - (rest_.size() - filled);
    text_.append(rest_.substr(0, filled));
    return true;
  }

  void skip_spaces() {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
  }

  std::size_t find_separator() const {
    for (std::size_t at = 0; at < rest_.size(); ++at) {
      if (rest_[at] == dialect_.separator[0] && rest_.substr(at).starts_with(dialect_.separator))
        return at;
      at += dialect_.escapes && rest_[at] == '\\';
    }
    return kNowhere;
  }

  // In `rest_`, from this position inside a quoted cell.
  std::size_t find_closing_quote(std::size_t at) const {
    for (; at < rest_.size(); ++at) {
      const bool is_quote = rest_[at] == dialect_.quote;
      if (is_quote && !rest_.substr(at + 1).starts_with(dialect_.quote)) return at;
      at += is_quote || (dialect_.escapes && rest_[at] == '\\');
    }
    return kNowhere;
  }

  Ending copy_quoted() {
    std::size_t closing = find_closing_quote(1);
    const bool has_breaks = closing == kNowhere;
    for (; closing == kNowhere; closing = find_closing_quote(0)) {
      if (!dialect_.spans_lines) return Ending::kMisquoted;
      if (next_line == lines_.size()) return Ending::kUnfinished;
      text_.append(rest_).push_back('\n');
      rest_ = lines_[next_line++];
    }
    text_.append(rest_.substr(0, closing + 1));
    rest_.remove_prefix(closing + 1);
    // Text right after the quote shows that it opens a cell of a later row, and closes nothing.
    const bool ends_cell = rest_.find_first_not_of(' ') >= find_separator();
    return ends_cell || !has_breaks ? Ending::kWhole : Ending::kMisquoted;
  }

  const cells::Texts& lines_;
  const Dialect& dialect_;
  char separator_;
  std::string& text_;
  std::string_view rest_;
};

}  // namespace

EvenRows even_rows(const cells::Texts& lines, const Dialect& dialect, std::size_t most_cells) {
  require(!dialect.separator.empty(), "The separator is empty.");
  EvenRows rows;
  rows.separator = dialect.separator.size() == 1 ? dialect.separator[0] : kUnitSeparator;
  rows.unfinished = lines.size();
  std::string ragged;
  std::vector<std::pair<std::size_t, std::size_t>> ends_and_lengths;
  RowCopier copier(lines, dialect, rows.separator, ragged);
  for (Pacer pacer; copier.next_line < lines.size(); pacer.passed(copier.count)) {
    const auto line = static_cast<Index>(copier.next_line);
    const std::size_t begin = ragged.size();
    const Ending ending = copier.copy_row();
    if (ending == Ending::kWhole && copier.length <= most_cells) {
      rows.first_lines.push_back(line);
      rows.counts.push_back(static_cast<Index>(copier.count));
      rows.width = std::max(rows.width, copier.length);
      ends_and_lengths.emplace_back(ragged.size(), copier.length);
      continue;
    }
    ragged.resize(begin);
    if (ending == Ending::kUnfinished) {
      rows.unfinished = line;
    } else {
      (ending == Ending::kWhole ? rows.too_wide : rows.misquoted).push_back(line);
    }
  }
  rows.text.reserve(ragged.size() + ends_and_lengths.size());
  std::size_t begin = 0;
  for (const auto& [end, length] : ends_and_lengths) {
    rows.text.append(ragged, begin, end - begin)
        .append(rows.width - length, rows.separator)
        .push_back('\n');
    begin = end;
  }
  return rows;
}

}  // namespace outskirts::tables
