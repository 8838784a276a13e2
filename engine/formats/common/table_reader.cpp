#include "engine/formats/common/table_reader.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "engine/base/files.h"
#include "engine/base/text.h"
#include "engine/formats/common/file_limits.h"

namespace spikehelm {
namespace {

// Nearly every cell is such a number, so this is tried before the slower read_cell().
bool parse_plain(std::string_view cell, auto& value) {
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
  return error == std::errc() && end == cell.data() + cell.size() && std::isfinite(value);
}

}  // namespace

uint64_t count_lines(const std::filesystem::path& path, uint64_t max_bytes) {
  checked_file_size(path, max_bytes);
  const auto count = [](std::string_view text, char c) {
    uint64_t found = 0;
    for (size_t at = text.find(c); at != std::string_view::npos; at = text.find(c, at + 1)) ++found;
    return found;
  };
  uint64_t feeds = 0, returns = 0;
  std::ifstream stream(path, std::ios::binary);
  for (std::string block(1 << 16, '\0'); stream.read(block.data(), std::ssize(block)).gcount() > 0;) {
    const std::string_view piece(block.data(), stream.gcount());
    feeds += count(piece, '\n');
    returns += count(piece, '\r');
  }
  return std::max(feeds, returns) + 1;
}

TableFile::TableFile(std::string path, const std::function<TableLayout(std::string_view)>& layout_of)
    : path_(std::move(path)) {
  // The rows under the header help to tell its layout, so this reads well past the last line it may be on.
  TextReader reader(path_, limits::kTableBytes);
  std::string head;
  for (size_t lines = 0, counted = 0; lines < 2 * limits::kTableTitleRows && reader.append_to(head);)
    lines += std::ranges::count(std::string_view(head).substr(std::exchange(counted, head.size())), '\n');
  layout_ = layout_of(head);
}

const Heading& TableFile::heading(size_t column) const {
  static const Heading kNone;
  return has(column) ? layout_.columns[column]->heading : kNone;
}

double TableFile::factor_to_ms(size_t column) const {
  const std::string& unit = heading(column).unit;
  if (unit.empty() || unit == "ms") return 1;
  if (unit == "s") return 1000;
  if (unit == "us") return 0.001;
  refuse("the unit of {} is {}, and must be ms, s or us", layout_.columns[column]->label, in_quotes(unit));
}

const TableFile::DecimalMarks& TableFile::decimal_marks() const {
  if (marks_) return *marks_;
  DecimalMarks marks;
  for (TableReader row(*this); row.next();) {
    for (size_t column = 0; column < layout_.columns.size(); ++column) {
      const std::string_view cell = row.cell(column);
      if (marks.point && std::ranges::find(cell, ',') == cell.end()) continue;
      const Readings readings = read_cell(cell);
      marks.point |= readings.with_point && !readings.with_comma;
      marks.comma |= readings.with_comma && !readings.with_point;
    }
  }
  return marks_.emplace(marks);
}

double TableFile::number(std::string_view cell, size_t column, uint64_t line) const {
  const bool may_group = cell.size() > 4 && cell[cell.size() - 4] == '.';  // as 1.234 may be 1234
  const bool has_only_points = marks_ && marks_->point && !marks_->comma;
  if (double plain = 0; (!may_group || has_only_points) && parse_plain(cell, plain)) return plain;

  const std::string& label = layout_.columns[column]->label;
  if (cell.empty()) spikehelm::refuse("{}: {} is missing", place(line), label);
  std::string_view text = cell;
  Readings readings = read_cell(text);
  if (!readings.any()) {
    text = trim(text.substr(0, text.find(" #")));
    readings = read_cell(text);
  }
  const auto [point, comma] = readings;
  if (!point || !comma || *point == *comma) {
    if (point) return *point;
    if (comma) return *comma;
    spikehelm::refuse("{}: {} is {}, which is not a finite number", place(line), label, in_quotes(cell));
  }

  const DecimalMarks& marks = decimal_marks();
  if (marks.point != marks.comma) return marks.point ? *point : *comma;
  // With no other number to go by, semicolons go with decimal commas, and other separators with points.
  const bool has_comma = text.find(',') != std::string_view::npos;
  if (!marks.point && has_comma == (layout_.separator == ';')) return has_comma ? *comma : *point;
  const auto [fraction, thousands] =
      std::minmax(*point, *comma, [](double a, double b) { return std::abs(a) < std::abs(b); });
  spikehelm::refuse("{0}: {1} {2} could be {3} or {4}; write {3:.4f} or {4}", place(line), label,
                    in_quotes(text), fraction, thousands);
}

uint64_t TableFile::whole_number(std::string_view cell, size_t column, uint64_t line) const {
  if (uint32_t plain = 0; parse_plain(cell, plain)) return plain;
  const double value = number(cell, column, line);
  if (value < 0 || value > limits::kLargestId || value != std::floor(value)) {
    spikehelm::refuse("{}: {} is {}, and must be a whole number from 0 to {:g}", place(line),
                      layout_.columns[column]->label, in_quotes(cell), limits::kLargestId);
  }
  return static_cast<uint64_t>(value);
}

TableReader::TableReader(const TableFile& table) : table_(table), file_(table.path(), limits::kTableBytes) {
  fill(table.layout().first_row);
  next_ = std::min(table.layout().first_row, window_.size());
  line_ = line_number(window_, next_);
}

// Makes the window reach `bytes` past the start of the next row, or to the end of the file.
void TableReader::fill(size_t bytes) {
  if (!file_has_more_ || window_.size() - next_ >= bytes) return;
  window_.erase(0, std::exchange(next_, 0));
  while (file_has_more_ && window_.size() < 4 * bytes) file_has_more_ = file_.append_to(window_);
}

bool TableReader::split_next_row() {
  line_ += std::ranges::count(row_, '\n');
  for (size_t reach = limits::kTableQuotedBytes;; reach = 2 * window_.size()) {
    fill(reach);
    const std::string_view rest = std::string_view(window_).substr(next_);
    row_ = rest.substr(0, split_row(rest, table_.layout().separator, cells_));
    if (!file_has_more_ || row_.size() + limits::kTableQuotedBytes / 2 < rest.size()) break;
  }
  next_ += row_.size();
  return !row_.empty();
}

bool TableReader::holds_data() const {
  const TableLayout& layout = table_.layout();
  if (trim(row_) == layout.header) return false;
  const auto first = std::ranges::find_if(cells_, [](std::string_view cell) { return !cell.empty(); });
  if (first != cells_.end() && !is_comment(*first)) return true;
  // A name may start as a comment does. Its row is told from one by the number at its end.
  return layout.starts_with_text && read_cell(cell_at(layout.width - 1)).any();
}

bool TableReader::next() {
  do {
    if (!split_next_row()) return false;
  } while (!holds_data());
  if (has_too_many_columns(cells_))
    refuse("the table has more than {} columns", format_count(limits::kTableColumns));
  const TableLayout& layout = table_.layout();
  for (size_t i = layout.width; i < cells_.size() && !cells_[i].starts_with('#'); ++i) {
    if (cells_[i].empty()) continue;
    refuse("{} is beyond the table's {} columns; {}", in_quotes(cells_[i]), layout.width,
           layout.separator == ',' ? "a number with a decimal comma needs quotes, or semicolons between cells"
                                   : "put a cell that holds the separator in double quotes");
  }
  return true;
}

}  // namespace spikehelm
