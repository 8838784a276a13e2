#include "engine/formats/sonata/table.h"

#include <algorithm>
#include <cmath>

#include "engine/base/text.h"
#include "engine/formats/common/cells.h"
#include "engine/formats/common/file_limits.h"
#include "engine/formats/sonata/file_limits.h"

namespace spikehelm::sonata {
namespace {

constexpr size_t kTitleLines = 100;

// Removes the first row from `rest`.
std::vector<std::string> take_row(std::string_view& rest, char separator) {
  std::vector<std::string_view> views;
  rest.remove_prefix(split_row(rest, separator, views));
  if (separator == ' ' && views.size() > 1 && views.back().empty()) views.pop_back();  // blanks at the end
  std::vector<std::string> cells(views.size());
  std::ranges::transform(views, cells.begin(), cell_text);
  return cells;
}

std::vector<std::string> cells_of(std::string_view line, char separator) { return take_row(line, separator); }

// Tabs that line columns up, or that are mixed with blanks, are just blanks.
bool tabs_are_blanks(const std::vector<std::string>& cells) {
  for (size_t i = 0; i < cells.size(); ++i) {
    if (i > 0 && i + 1 < cells.size() && cells[i].empty() && !cells[i - 1].empty() && !cells[i + 1].empty())
      return true;
    if (cells[i].find(' ') != std::string::npos && cells[i].find('_') != std::string::npos) return true;
  }
  return false;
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
    : file_(file) {
  const std::string text = budget.read_text(file, kTableBytes);
  std::string_view rest = text;
  size_t number = 1;
  for (bool found = false; !found; ++number) {
    if (rest.empty() || number > kTitleLines)
      spikehelm::refuse("{}: there is no header with a column {}", file_, keys[0]);
    const std::string_view line = rest.substr(0, rest.find('\n'));
    found = take_header(line, keys);
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  if (headings_.size() > limits::kTableColumns) {
    spikehelm::refuse("{}: line {}: the table has more than {} columns", file_, number - 1,
                      format_count(limits::kTableColumns));
  }
  for (size_t i = 0; i < headings_.size(); ++i) {
    if (headings_[i].empty() || find(headings_[i]) == i) continue;
    spikehelm::refuse("{}: line {}: there are two columns {}", file_, number - 1, in_quotes(headings_[i]));
  }
  const uint64_t most_rows = std::ranges::count(rest, '\n') + 1;
  const uint64_t most_cells = std::min(most_rows * headings_.size(), kTableCells);
  budget.require(file_, most_rows * sizeof(size_t) + most_cells * sizeof(std::string) + rest.size());
  lines_.reserve(most_rows);
  cells_.reserve(most_cells);
  while (!rest.empty()) {
    const std::string_view before = rest;
    std::vector<std::string> cells = take_row(rest, separator_);
    const std::string_view line = before.substr(0, before.size() - rest.size());
    add_row(line, std::move(cells), number);
    number += std::ranges::count(line, '\n');
  }
}

bool Table::take_header(std::string_view line, const std::vector<std::string>& keys) {
  if (trim(line).starts_with('#')) return false;
  for (const char separator : {';', ',', '|', '\t', ' '}) {
    std::vector<std::string> cells = cells_of(line, separator);
    if (separator != ' ' && cells.size() == 1) continue;
    if (separator == '\t' && tabs_are_blanks(cells)) continue;
    if (cells.size() == 1) cells = cells_of(cells[0], ' ');
    std::ranges::transform(cells, cells.begin(), plain_heading);
    if (std::ranges::find_first_of(cells, keys) == cells.end()) continue;
    separator_ = separator;
    headings_ = std::move(cells);
    return true;
  }
  return false;
}

void Table::add_row(std::string_view line, std::vector<std::string> cells, size_t number) {
  if (std::ranges::all_of(cells, &std::string::empty) || is_hash_comment(trim(line))) return;
  const size_t width = headings_.size();
  if (separator_ == ' ' && cells.size() < width) {
    if (cells.size() == 1) {
      cells = cells_of(cells[0], ' ');  // a spreadsheet that keeps whole lines in one column may quote them
    } else if (line.find('"') == std::string_view::npos) {
      std::string tabbed(line);  // pandas leaves an empty cell between two blanks
      std::ranges::replace(tabbed, ' ', '\t');
      if (cells_of(tabbed, '\t').size() == width) cells = cells_of(tabbed, '\t');
    }
  }
  if (std::ranges::equal(cells, headings_, {}, plain_heading)) return;  // joined files repeat the header
  const auto has_no_unit = [](const std::string& cell) { return cell.empty() || is_dashes(cell); };
  if (rows() == 0 && std::ranges::all_of(cells, has_no_unit)) return;
  while (cells.size() > width && cells.back().empty()) cells.pop_back();
  lines_.push_back(number);
  if (cells.size() > width || (separator_ == ' ' && cells.size() < width)) {
    refuse(rows() - 1, "the row has {} cells, and the header has {}; {}", cells.size(), width,
           cells.size() < width ? "write NULL for a missing value"
                                : "put a cell that holds the separator in double quotes");
  }
  if (cells_.size() + width > kTableCells)
    refuse(rows() - 1, "the table has more than {} cells", format_count(kTableCells));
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
  spikehelm::refuse("{}: the header has no column {}", file_, in_quotes(headings[0]));
}

std::string_view Table::text(size_t row, size_t column) const {
  return cells_[row * headings_.size() + column];
}

Table::Marks Table::decimal_marks() const {
  if (marks_) return *marks_;
  Marks marks;
  for (const std::string& cell : cells_) {
    const Readings readings = read_cell(cell);
    marks.point |= readings.with_point && !readings.with_comma;
    marks.comma |= readings.with_comma && !readings.with_point;
  }
  return marks_.emplace(marks);
}

double Table::number(size_t row, size_t column) const {
  const std::string_view cell = text(row, column);
  const Readings readings = read_cell(cell);
  if (!readings.with_point || !readings.with_comma || readings.with_point == readings.with_comma) {
    if (readings.with_point) return *readings.with_point;
    if (readings.with_comma) return *readings.with_comma;
    refuse(row, "{} is {}, which is not a finite number", headings_[column], in_quotes(cell));
  }
  const double point = *readings.with_point, comma = *readings.with_comma;
  const Marks marks = decimal_marks();
  if (marks.point != marks.comma) return marks.point ? point : comma;
  // With no other number to go by, semicolons go with decimal commas, and other separators with points.
  const bool has_comma = cell.find(',') != std::string_view::npos;
  if (!marks.point && has_comma == (separator_ == ';')) return has_comma ? comma : point;
  refuse(row, "{} is {}, which could be {} or {}; write four decimals or none", headings_[column],
         in_quotes(cell), point, comma);
}

double Table::id(size_t row, size_t column) const {
  const double value = number(row, column);
  if (value < 0 || value > kLargestId || value != std::floor(value)) {
    refuse(row, "{} is {}, and must be a whole number from 0 to {:g}", headings_[column],
           in_quotes(text(row, column)), kLargestId);
  }
  return value;
}

std::string Table::place(size_t row) const { return fmt::format("{}: line {}", file_, lines_[row]); }

}  // namespace spikehelm::sonata
