// Reads a table of numbers row by row, as spreadsheets, NumPy, PyNN and NEST save one.
#pragma once

#include <filesystem>

#include "engine/formats/common/memory_budget.h"
#include "engine/formats/toml/document.h"
#include "engine/formats/toml/table_layout.h"

namespace spikehelm {

// What the tables of one model share.
struct TableContext {
  std::filesystem::path folder;  // of the model file
  double dt_ms = 0;
  std::vector<std::string>& notes;
  std::vector<std::string>& corrections;
  MemoryBudget& budget;
  uint64_t rows = 0;  // so far
};

// Columns are given by their index in `columns`. Every fault is an InputError that names file and line.
class TableReader {
 public:
  // `name` is the value in the model file that names the table. The caller keeps `bytes_per_row`.
  TableReader(const TomlValue& name, TableContext& context, std::span<const TableColumn> columns,
              std::span<const size_t> plain_widths, uint64_t bytes_per_row);

  const std::string& file() const { return file_; }
  const TableLayout& layout() const { return layout_; }
  size_t most_rows() const { return most_rows_; }
  bool has(size_t column) const { return layout_.columns[column].has_value(); }
  const Heading& heading(size_t column) const;

  // The factor from the unit in a column's heading to ms.
  double factor_to_ms(size_t column) const;

  // Moves to the next row; false at the end.
  bool next();
  void rewind();

  std::string_view cell(size_t column) const;       // empty if the table has no such column
  std::string_view cell_at(size_t position) const;  // counted in the row, as for an ignored column
  double number(size_t column);
  uint64_t whole_number(size_t column);

  // The present row, or the header before the first.
  std::string place() const;

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) const {
    spikehelm::refuse("{}: {}", place(), fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  struct Marks {
    bool point = false, comma = false;
  };

  bool starts_with_name(std::span<const std::string_view> cells) const;
  size_t read_row(size_t at, std::vector<std::string_view>& cells) const;
  Marks marks_in_use() const;

  std::string file_, text_;
  std::span<const TableColumn> columns_;
  TableLayout layout_;
  size_t most_rows_ = 0, next_ = 0;
  std::optional<size_t> row_;
  std::vector<std::string_view> cells_;
  std::optional<Marks> marks_;  // looked for when the first cell such as 1,234 needs them
};

}  // namespace spikehelm
