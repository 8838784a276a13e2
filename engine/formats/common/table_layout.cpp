#include "engine/formats/common/table_layout.h"

#include <algorithm>
#include <utility>

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/formats/common/file_limits.h"

namespace spikehelm {
namespace {

constexpr std::string_view kSeparators = ";\t|, ";

using Cells = std::vector<std::string_view>;

// A line that may be the header.
struct Header {
  std::vector<std::string> cells;
  char separator = 0;  // 0 for a header in a comment, which says nothing about the rows
  size_t start = 0, end = 0;
  size_t known = 0;       // how many of the wanted columns it names
  bool complete = false;  // whether it names all the required ones
  bool pynn = false;
};

class LayoutFinder {
 public:
  LayoutFinder(std::string_view text, const std::string& file, std::span<const TableColumn> columns)
      : text_(text), file_(file), columns_(columns) {}

  TableLayout find(std::span<const size_t> plain_widths) {
    Header best;
    std::optional<size_t> first_numbers;
    size_t at = 0, last_title = std::string_view::npos;
    for (uint32_t rows = 0; at < text_.size() && rows < limits::kTableTitleRows; ++rows) {
      const std::string_view line = trim(line_at(at));
      const size_t start = std::exchange(at, std::min(at + line_at(at).size() + 1, text_.size()));
      if (line.find_first_not_of(",;|\t\" ") == std::string_view::npos || read_separator_line(line)) continue;
      check_width(start);
      if (!is_comment(line) && is_numbers(start)) {
        if (best.complete) break;
        if (!first_numbers) first_numbers = start;
        continue;
      }
      const Header header = read_header(start);
      // A real header counts for more than a comment that happens to name the columns.
      if (header.complete && header.separator != 0) return from_header(header);
      if (header.complete ? !best.pynn : !best.complete && header.known > best.known) best = header;
      if (!first_numbers && !is_comment(line)) last_title = start;
    }
    if (best.complete || (best.known > 0 && best.separator != 0 && best.separator != ' '))
      return from_header(best);
    if (!first_numbers) {
      refuse("{}: no header with the columns {} is among the first {} lines", file_,
             standard_names(plain_widths.front()), limits::kTableTitleRows);
    }
    return without_header(*first_numbers, last_title, plain_widths);
  }

 private:
  std::string_view line_at(size_t at) const { return text_.substr(at, text_.find('\n', at) - at); }
  std::string_view row_at(size_t at) const {
    return text_.substr(at, line_at(at).size() + limits::kTableQuotedBytes);
  }
  std::string place(size_t at) const { return file_line(file_, line_number(text_, at)); }
  std::string_view separators() const { return stated_separator_.empty() ? kSeparators : stated_separator_; }

  std::string standard_names(size_t count) const {
    std::vector<std::string> names;
    for (const TableColumn& column : columns_.first(count)) names.push_back(column.names[0]);
    return join(names);
  }

  void check_width(size_t at) const {
    const std::string_view line = line_at(at);
    if (line.size() <= limits::kTableColumns) return;
    Cells cells;
    for (const char separator : separators()) {
      // Blanks also part the words of headings and comments.
      if (separator == ' ' &&
          (is_comment(trim(line)) || line.find_first_of(";\t|,") != std::string_view::npos))
        continue;
      split_row(line, separator, cells);
      if (has_too_many_columns(cells))
        refuse("{}: the table has more than {} columns", place(at), format_count(limits::kTableColumns));
    }
  }

  bool read_separator_line(std::string_view line) {
    if (line.starts_with('"')) line.remove_prefix(1);
    if (to_lower(line.substr(0, 4)) != "sep=") return false;
    if (line.size() > 4) stated_separator_ = line.substr(4, 1);
    return true;
  }

  // The row's cells, less the empty ones at its end.
  Cells cells_at(size_t at, char separator) const {
    Cells cells;
    split_row(row_at(at), separator, cells);
    cells.erase(std::ranges::find_if(cells, is_comment), cells.end());
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    return cells;
  }

  // The separator that finds the most numbers in a row.
  char separator_at(size_t at) const {
    char best = separators()[0];
    ptrdiff_t most = 0;
    for (const char separator : separators()) {
      const Cells cells = cells_at(at, separator);
      const auto numbers =
          std::ranges::count_if(cells, [](std::string_view cell) { return read_cell(cell).any(); });
      if (numbers <= most) continue;
      most = numbers;
      best = separator;
    }
    return best;
  }

  bool is_numbers(size_t at) const {
    const Cells cells = cells_at(at, separator_at(at));
    return cells.size() >= 2 && read_cell(cells[0]).any() && read_cell(cells[1]).any();
  }

  std::optional<size_t> column_of(std::string_view cell) const {
    const std::string name = read_heading(cell).name;
    for (size_t column = 0; column < columns_.size(); ++column) {
      if (std::ranges::count(columns_[column].names, name) > 0) return column;
    }
    return std::nullopt;
  }

  void count_known(Header& header) const {
    std::vector<bool> seen(columns_.size());
    for (const std::string& cell : header.cells) {
      if (const auto column = column_of(cell)) seen[*column] = true;
    }
    header.known = std::count(seen.begin(), seen.end(), true);
    header.complete = true;
    for (size_t i = 0; i < columns_.size(); ++i) header.complete &= seen[i] || !columns_[i].required;
  }

  // PyNN's list may leave out i and j, which always come first.
  std::optional<Header> read_pynn_header(size_t start) const {
    const std::string_view line = line_at(start);
    const size_t equals = line.find('=');
    if (equals == std::string_view::npos || read_heading(line.substr(0, equals)).name != "columns") return {};
    Header header{.start = start, .end = start + line.size(), .pynn = true};
    std::string names(line.substr(equals + 1));
    std::ranges::replace_if(
        names, [](char c) { return std::string_view("[](),;'\"").find(c) != std::string::npos; }, ' ');
    Cells cells;
    split_row(trim(names), ' ', cells);
    header.cells.assign(cells.begin(), cells.end());
    if (column_of(cells[0]) != 0U && column_of(cells[0]) != 1U)
      header.cells.insert(header.cells.begin(), {"i", "j"});
    count_known(header);
    return header;
  }

  Header read_header(size_t start) const {
    if (const auto pynn = read_pynn_header(start)) return *pynn;
    const std::string_view line = trim(line_at(start));
    // "#,source,target" has a column of row numbers, while "# source target" is how NumPy writes a header.
    const bool comment = is_comment(line) && line.find_first_of(";,\t|") != 1;
    const size_t from =
        comment ? std::min(text_.find_first_not_of("#%/ \t", start), start + line_at(start).size()) : start;
    Header best;
    for (const char separator : separators()) {
      Cells cells;
      const size_t length = split_row(row_at(from), separator, cells);
      Header header{.separator = comment ? '\0' : separator, .start = start, .end = from + length};
      for (const std::string_view cell : cells) {
        if (separator == ' ' && !header.cells.empty() && (cell.starts_with('(') || cell.starts_with('['))) {
          header.cells.back() += cell;
        } else if (separator != ' ' || !cell.empty()) {
          header.cells.emplace_back(cell);
        }
      }
      count_known(header);
      // A sentence such as "Synapses from source to target" is a title.
      if ((separator == ' ' || comment) && header.complete && !fits_next_row(header)) continue;
      if (header.known > best.known) best = header;
    }
    return best;
  }

  std::optional<size_t> next_row(size_t at) const {
    for (; at < text_.size(); at += line_at(at).size() + 1) {
      const std::string_view line = trim(line_at(at));
      if (!is_comment(line) && line.find_first_not_of(",;|\t\" ") != std::string_view::npos) return at;
    }
    return std::nullopt;
  }

  bool fits_next_row(const Header& header) const {
    if (header.known == header.cells.size()) return true;
    const auto row = next_row(header.end);
    if (!row) return false;
    const Cells cells = cells_at(*row, separator_at(*row));
    return cells.size() == header.cells.size() &&
           std::ranges::any_of(cells, [](std::string_view cell) { return read_cell(cell).any(); });
  }

  TableLayout from_header(const Header& header) const {
    TableLayout layout{header.separator,
                       header.end,
                       header.cells.size(),
                       line_number(text_, header.start),
                       std::string(trim(line_at(header.start))),
                       header.pynn};
    const auto row = next_row(header.end);
    if (row && (header.separator == 0 || line_at(*row).find(header.separator) == std::string_view::npos)) {
      layout.separator = separator_at(*row);
    }
    while (layout.width > 0 && header.cells[layout.width - 1].empty()) --layout.width;
    layout.columns.resize(columns_.size());
    for (size_t position = 0; position < layout.width; ++position) {
      const std::string& cell = header.cells[position];
      const auto column = column_of(cell);
      if (!column) {
        if (!cell.empty()) layout.ignored.push_back({position, cell});
      } else if (auto& found = layout.columns[*column]) {
        refuse("{}: both {} and {} could be the column '{}'; rename one", place(header.start),
               in_quotes(header.cells[found->position]), in_quotes(cell), columns_[*column].names[0]);
      } else {
        found = {position, "the " + columns_[*column].names[0], read_heading(cell)};
        layout.starts_with_text |= position == 0 && columns_[*column].text;
      }
    }
    check_missing(header, layout);
    if (row) read_units_row(*row, layout);
    return layout;
  }

  // Some tables give their units in a row of their own, under the header, with a dash for none.
  void read_units_row(size_t row, TableLayout& layout) const {
    Cells cells;
    const size_t length = split_row(text_.substr(row), layout.separator, cells);
    auto columns = layout.columns;
    bool any_unit = false, any_dash = false, only_dashes = true;
    for (auto& column : columns) {
      if (!column || column->position >= cells.size()) continue;
      const std::string_view cell = cells[column->position];
      any_dash |= is_dashes(cell);
      only_dashes &= cell.empty() || is_dashes(cell);
      const Heading heading = read_heading("x " + std::string(cell));
      if (heading.name != "x" || heading.unit.find_first_of("0123456789") != std::string::npos) return;
      if (heading.unit.empty()) continue;
      if (!column->heading.unit.empty() && column->heading.unit != heading.unit) return;
      column->heading.unit = heading.unit;
      any_unit = true;
    }
    if (!any_unit && !(any_dash && only_dashes)) return;
    layout.columns = columns;
    layout.first_row = row + length;
  }

  void check_missing(const Header& header, const TableLayout& layout) const {
    for (size_t column = 0; column < columns_.size(); ++column) {
      if (layout.columns[column]) continue;
      const std::span ours(columns_[column].names.data(), 1);
      for (const auto& [position, cell] : layout.ignored) {
        const std::string hint = suggest(read_heading(cell).name, ours);
        if (hint.ends_with('?'))
          refuse("{}: unknown column {}; {}", place(header.start), in_quotes(cell), hint);
      }
      if (columns_[column].required)
        refuse("{}: the header has no column '{}'", place(header.start), ours[0]);
    }
  }

  TableLayout without_header(size_t row, size_t title, std::span<const size_t> plain_widths) const {
    TableLayout layout{separator_at(row), row};
    layout.width = cells_at(row, layout.separator).size();
    // Taking an unknown header, or a damaged first row, for a title would misread the table.
    if (title != std::string_view::npos && cells_at(title, layout.separator).size() == layout.width) {
      refuse("{}: {} does not name the columns {}; if it is a title, start it with #", place(title),
             in_quotes(line_at(title)), standard_names(plain_widths.back()));
    }
    if (std::ranges::count(plain_widths, layout.width) == 0) {
      refuse("{}: the meaning of these {} columns is not clear; add a header with names from {}", place(row),
             layout.width, standard_names(columns_.size()));
    }
    layout.columns.resize(columns_.size());
    for (size_t i = 0; i < layout.width; ++i)
      layout.columns[i] = {i, "the " + columns_[i].names[0], {columns_[i].names[0], ""}};
    return layout;
  }

  std::string_view text_;
  const std::string& file_;
  std::span<const TableColumn> columns_;
  std::string_view stated_separator_;  // by a "sep=" line
};

}  // namespace

TableLayout find_layout(std::string_view text, const std::string& file, std::span<const TableColumn> columns,
                        std::span<const size_t> plain_widths) {
  return LayoutFinder(text, file, columns).find(plain_widths);
}

}  // namespace spikehelm
