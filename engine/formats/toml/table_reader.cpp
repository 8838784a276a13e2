#include "engine/formats/toml/table_reader.h"

#include <cmath>

#include "engine/formats/common/file_limits.h"

namespace spikehelm {
namespace {

std::filesystem::path table_path(const TomlValue& name, const std::filesystem::path& folder) {
  std::string relative = name.text();
  if (relative.empty() || std::ranges::any_of(relative, [](unsigned char c) { return c < 0x20; })) {
    name.refuse("{} is not the name of a file; write folders with /", in_quotes(relative));
  }
  if (std::error_code ignored; !std::filesystem::exists(folder / relative, ignored)) {
    std::ranges::replace(relative, '\\', '/');
  }
  return folder / relative;
}

}  // namespace

TableReader::TableReader(const TomlValue& name, TableContext& context, std::span<const TableColumn> columns,
                         std::span<const size_t> plain_widths, uint64_t bytes_per_row)
    : file_(table_path(name, context.folder)), columns_(columns) {
  try {
    text_ = context.budget.read_text(file_, limits::kTableBytes, bytes_per_row);
  } catch (const InputError& error) {
    name.refuse("{}", error.what());
  }
  most_rows_ = std::ranges::count(text_, '\n') + 1;
  context.rows += most_rows_;
  if (context.rows > limits::kTableRows) {
    name.refuse("with {}, the model's tables have more than {} lines", file_,
                format_count(limits::kTableRows));
  }
  layout_ = find_layout(text_, file_, columns, plain_widths);
  next_ = layout_.first_row;

  std::vector<std::string> names;
  for (size_t i = 0; i < std::min<size_t>(layout_.ignored.size(), 20); ++i)
    names.push_back(in_quotes(layout_.ignored[i].heading));
  if (!names.empty()) context.notes.push_back(fmt::format("{}: ignored the columns {}", file_, join(names)));
  if (layout_.header_line == 0) {
    for (const TableColumn& column : columns.first(layout_.width)) names.push_back(column.names[0]);
    context.notes.push_back(fmt::format("{} has no header; its columns are read as {}", file_, join(names)));
  }
}

const Heading& TableReader::heading(size_t column) const {
  static const Heading kNone;
  const auto& found = layout_.columns[column];
  return found ? found->heading : kNone;
}

double TableReader::factor_to_ms(size_t column) const {
  const std::string& unit = heading(column).unit;
  if (unit.empty() || unit == "ms") return 1;
  if (unit == "s") return 1000;
  if (unit == "us") return 0.001;
  refuse("the unit of {} is {}, and must be ms, s or us", columns_[column].names[0], in_quotes(unit));
}

bool TableReader::starts_with_name(std::span<const std::string_view> cells) const {
  if (cells.size() < layout_.width || !read_cell(cells[layout_.width - 1]).any()) return false;
  for (size_t i = 0; i < columns_.size(); ++i) {
    const auto& found = layout_.columns[i];
    if (columns_[i].text && found && found->position == 0) return true;
  }
  return false;
}

// Leaves no cells for a row that holds no data.
size_t TableReader::read_row(size_t at, std::vector<std::string_view>& cells) const {
  const std::string_view rest = std::string_view(text_).substr(at);
  const size_t length = split_row(rest, layout_.separator, cells);
  if ((is_empty_row(cells) && !starts_with_name(cells)) ||
      trim(rest.substr(0, length)) == trim(layout_.header))
    cells.clear();
  return at + length;
}

bool TableReader::next() {
  do {
    if (next_ >= text_.size()) return false;
    row_ = next_;
    next_ = read_row(next_, cells_);
  } while (cells_.empty());
  if (has_too_many_columns(cells_))
    refuse("the table has more than {} columns", format_count(limits::kTableColumns));
  for (size_t i = layout_.width; i < cells_.size() && !cells_[i].starts_with('#'); ++i) {
    if (cells_[i].empty()) continue;
    refuse("{} is beyond the table's {} columns{}", in_quotes(cells_[i]), layout_.width,
           layout_.separator == ','
               ? "; a number with a decimal comma needs quotes, or semicolons between cells"
               : "");
  }
  return true;
}

void TableReader::rewind() {
  next_ = layout_.first_row;
  row_.reset();
}

std::string_view TableReader::cell(size_t column) const {
  const auto& found = layout_.columns[column];
  return found ? cell_at(found->position) : std::string_view();
}

std::string_view TableReader::cell_at(size_t position) const {
  return position < cells_.size() ? cells_[position] : std::string_view();
}

TableReader::Marks TableReader::marks_in_use() const {
  Marks marks;
  std::vector<std::string_view> cells;
  for (size_t at = layout_.first_row; at < text_.size();) {
    at = read_row(at, cells);
    for (const auto& column : layout_.columns) {
      if (!column || column->position >= cells.size()) continue;
      const std::string_view cell = cells[column->position];
      if (marks.point && cell.find(',') == std::string_view::npos) continue;
      const Readings readings = read_cell(cell);
      marks.point |= readings.with_point && !readings.with_comma;
      marks.comma |= readings.with_comma && !readings.with_point;
    }
  }
  return marks;
}

double TableReader::number(size_t column) {
  const std::string& name = columns_[column].names[0];
  std::string_view text = cell(column);
  if (text.empty()) refuse("the {} is missing", name);
  Readings readings = read_cell(text);
  if (!readings.any()) {
    text = trim(text.substr(0, text.find(" #")));
    readings = read_cell(text);
  }
  const auto [point, comma] = readings;
  if (!point || !comma || *point == *comma) {
    if (point) return *point;
    if (comma) return *comma;
    refuse("the {} is {}, which is not a finite number", name, in_quotes(cell(column)));
  }

  if (!marks_) marks_ = marks_in_use();
  if (marks_->point != marks_->comma) return marks_->point ? *point : *comma;
  // With no other number to go by, semicolons go with decimal commas, and other separators with points.
  const bool has_comma = text.find(',') != std::string_view::npos;
  if (!marks_->point && has_comma == (layout_.separator == ';')) return has_comma ? *comma : *point;
  const auto [fraction, thousands] =
      std::minmax(*point, *comma, [](double a, double b) { return std::abs(a) < std::abs(b); });
  refuse("the {} {} could be {} or {}; write {:.4f} or {}", name, in_quotes(text), fraction, thousands,
         fraction, thousands);
}

uint64_t TableReader::whole_number(size_t column) {
  const double value = number(column);
  if (value < 0 || value > 1e15 || value != std::floor(value)) {
    refuse("the {} is {}, and must be a whole number from 0", columns_[column].names[0],
           in_quotes(cell(column)));
  }
  return static_cast<uint64_t>(value);
}

std::string TableReader::place() const {
  if (!row_) return layout_.header_line > 0 ? file_line(file_, layout_.header_line) : file_;
  return file_line(file_, 1 + std::count(text_.data(), text_.data() + *row_, '\n'));
}

}  // namespace spikehelm
