// Reads text tables as spreadsheets, NumPy, pandas, PyNN and NEST save them. Only a window of the file is in
// memory. Every fault is an InputError that names the file and the line.
#pragma once

#include <functional>

#include "engine/base/error.h"
#include "engine/base/text_file.h"
#include "engine/formats/common/table_layout.h"

namespace spikehelm {

// An upper bound on the lines of a table, found without decoding it.
uint64_t count_lines(const std::filesystem::path& path, uint64_t max_bytes);

// What holds for all rows of a table. It keeps no file open.
class TableFile {
 public:
  // `layout_of` is given the first lines of the text.
  TableFile(std::string path, const std::function<TableLayout(std::string_view)>& layout_of);

  const std::string& path() const { return path_; }
  const TableLayout& layout() const { return layout_; }
  bool has(size_t column) const { return layout_.columns[column].has_value(); }
  const Heading& heading(size_t column) const;

  // The number in a cell of the given column and line.
  double number(std::string_view cell, size_t column, uint64_t line) const;
  uint64_t whole_number(std::string_view cell, size_t column, uint64_t line) const;

  // The factor from the unit in a column's heading to ms.
  double factor_to_ms(size_t column) const;

  // Line 0 stands for the whole file.
  std::string place(uint64_t line) const { return line > 0 ? file_line(path_, line) : path_; }

  // For a fault in the header.
  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) const {
    spikehelm::refuse("{}: {}", place(layout_.header_line), fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  // The decimal marks of the numbers that can be read in only one way.
  struct DecimalMarks {
    bool point = false, comma = false;
  };

  const DecimalMarks& decimal_marks() const;

  std::string path_;
  TableLayout layout_;
  mutable std::optional<DecimalMarks> marks_;  // looked for when the first cell such as 1,234 needs them
};

// One pass over the rows that hold data. Columns are given by their index in TableLayout::columns.
class TableReader {
 public:
  explicit TableReader(const TableFile& table);

  // Moves to the next row. Returns false at the end.
  bool next();

  uint64_t line() const { return line_; }
  std::string_view row_text() const { return row_; }
  std::span<const std::string_view> cells() const { return cells_; }
  std::string_view cell_at(size_t position) const { return position < cells_.size() ? cells_[position] : ""; }

  // Empty if the table has no such column.
  std::string_view cell(size_t column) const {
    return table_.has(column) ? cell_at(table_.layout().columns[column]->position) : "";
  }
  double number(size_t column) const { return table_.number(cell(column), column, line_); }
  uint64_t whole_number(size_t column) const { return table_.whole_number(cell(column), column, line_); }

  std::string place() const { return table_.place(line_); }

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) const {
    spikehelm::refuse("{}: {}", place(), fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  void fill(size_t bytes);
  bool split_next_row();
  bool holds_data() const;

  const TableFile& table_;
  TextReader file_;
  bool file_has_more_ = true;
  std::string window_;
  size_t next_ = 0;  // where the next row begins in window_
  uint64_t line_ = 1;
  std::string_view row_;
  std::vector<std::string_view> cells_;
};

}  // namespace spikehelm
