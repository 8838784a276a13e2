#include "engine/formats/sonata/table.h"

#include <algorithm>

#include "engine/base/files.h"
#include "engine/base/text.h"
#include "engine/formats/sonata/file_limits.h"

namespace spikehelm::sonata {
namespace {

std::vector<std::string> texts_of(std::span<const std::string_view> cells, char separator) {
  if (separator == ' ' && cells.size() > 1 && cells.back().empty()) cells = cells.first(cells.size() - 1);
  std::vector<std::string> texts(cells.size());
  std::ranges::transform(cells, texts.begin(), cell_text);
  return texts;
}

std::vector<std::string> cells_of(std::string_view line, char separator) {
  std::vector<std::string_view> cells;
  split_row(line, separator, cells);
  return texts_of(cells, separator);
}

// Tabs that line columns up, or that are mixed with blanks, are just blanks.
bool tabs_are_blanks(const std::vector<std::string>& cells) {
  for (size_t i = 0; i < cells.size(); ++i) {
    if (i > 0 && i + 1 < cells.size() && cells[i].empty() && !cells[i - 1].empty() && !cells[i + 1].empty())
      return true;
    if (cells[i].find(' ') != std::string::npos && cells[i].find('_') != std::string::npos) return true;
  }
  return false;
}

// SONATA's tables may have any further columns, so one known heading is all that marks the header.
TableLayout find_header(std::string_view text, const std::string& file,
                        const std::vector<std::string>& keys) {
  for (size_t number = 1, at = 0; at < text.size() && number <= limits::kTableTitleRows; ++number) {
    const std::string_view line = text.substr(at, text.find('\n', at) - at);
    at += line.size() + 1;
    if (trim(line).starts_with('#')) continue;
    for (const char separator : {';', ',', '|', '\t', ' '}) {
      std::vector<std::string> cells = cells_of(line, separator);
      if ((separator != ' ' && cells.size() == 1) || (separator == '\t' && tabs_are_blanks(cells))) continue;
      if (cells.size() == 1) cells = cells_of(cells[0], ' ');
      std::ranges::transform(cells, cells.begin(), plain_heading);
      if (std::ranges::find_first_of(cells, keys) == cells.end()) continue;
      TableLayout layout{separator, at, cells.size(), number, std::string(trim(line))};
      for (size_t i = 0; i < cells.size(); ++i) layout.columns.emplace_back(TableLayout::Found{i, cells[i]});
      return layout;
    }
  }
  refuse("{}: there is no header with a column {}", file, keys[0]);
}

}  // namespace

bool is_null(std::string_view text) {
  return text.empty() || (text.size() == 4 && (to_lower(text) == "null" || to_lower(text) == "none"));
}

std::string plain_heading(std::string_view text) {
  std::string heading = to_lower(trim(text));
  std::ranges::replace_if(
      heading, [](char c) { return c == ' ' || c == '-'; }, '_');
  return heading;
}

Table::Table(const std::filesystem::path& file, const std::vector<std::string>& keys, MemoryBudget& budget)
    : file_(file, [&](std::string_view head) { return find_header(head, file, keys); }) {
  if (file_.layout().width > limits::kTableColumns)
    file_.refuse("the table has more than {} columns", format_count(limits::kTableColumns));
  for (const auto& column : file_.layout().columns) {
    if (find(column->label)) file_.refuse("there are two columns {}", in_quotes(column->label));
    headings_.push_back(column->label);
  }
  const uint64_t most_rows = count_lines(file, kTableBytes);
  const uint64_t most_cells = std::min(most_rows * headings_.size(), kTableCells);
  budget.require(file_.path(), most_rows * sizeof(uint64_t) + most_cells * sizeof(std::string) +
                                   checked_file_size(file, kTableBytes));
  lines_.reserve(most_rows);
  cells_.reserve(most_cells);
  for (TableReader row(file_); row.next();) add_row(row);
}

void Table::add_row(const TableReader& row) {
  const char separator = file_.layout().separator;
  const size_t width = headings_.size();
  std::vector<std::string> cells = texts_of(row.cells(), separator);
  if (separator == ' ' && cells.size() < width) {
    if (cells.size() == 1) {
      cells = cells_of(cells[0], ' ');  // a spreadsheet that keeps whole lines in one column may quote them
    } else if (row.row_text().find('"') == std::string_view::npos) {
      std::string tabbed(row.row_text());  // pandas leaves an empty cell between two blanks
      std::ranges::replace(tabbed, ' ', '\t');
      if (cells_of(tabbed, '\t').size() == width) cells = cells_of(tabbed, '\t');
    }
    if (cells.size() > width) row.refuse("the row has {} cells, and the header has {}", cells.size(), width);
  }
  if (std::ranges::equal(cells, headings_, {}, plain_heading)) return;  // joined files repeat the header
  const auto has_no_unit = [](const std::string& cell) { return cell.empty() || is_dashes(cell); };
  if (rows() == 0 && std::ranges::all_of(cells, has_no_unit)) return;
  if (separator == ' ' && cells.size() < width) {
    row.refuse("the row has {} cells, and the header has {}; write NULL for a missing value", cells.size(),
               width);
  }
  if (cells_.size() + width > kTableCells)
    row.refuse("the table has more than {} cells", format_count(kTableCells));
  lines_.push_back(row.line());
  cells.resize(width);
  for (std::string& cell : cells) cells_.push_back(is_null(cell) ? std::string() : std::move(cell));
}

std::optional<size_t> Table::find(std::string_view heading) const {
  const auto found = std::ranges::find(headings_, plain_heading(heading));
  if (heading.empty() || found == headings_.end()) return std::nullopt;
  return found - headings_.begin();
}

size_t Table::column(const std::vector<std::string>& headings) const {
  for (const std::string& heading : headings) {
    if (const auto found = find(heading)) return *found;
  }
  file_.refuse("the header has no column {}", in_quotes(headings[0]));
}

}  // namespace spikehelm::sonata
