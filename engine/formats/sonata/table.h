// A SONATA table, held in memory: node types, edge types, input spikes or currents. SONATA separates cells
// with blanks. Tables that a spreadsheet saved with tabs, commas or semicolons are read too.
#pragma once

#include "engine/formats/common/memory_budget.h"
#include "engine/formats/common/table_reader.h"

namespace spikehelm::sonata {

// Whether the text stands for no value: it is empty, NULL or NONE.
bool is_null(std::string_view text);

// A column's name as tables are searched for it: in lower case, with _ for blanks and hyphens.
std::string plain_heading(std::string_view text);

class Table {
 public:
  // The header is the first line that has one of the columns `keys`.
  Table(const std::filesystem::path& file, const std::vector<std::string>& keys, MemoryBudget& budget);

  const std::string& file() const { return file_.path(); }
  size_t rows() const { return lines_.size(); }
  const std::vector<std::string>& headings() const { return headings_; }
  std::optional<size_t> find(std::string_view heading) const;
  size_t column(const std::vector<std::string>& headings) const;  // the first that exists

  // Empty for NULL.
  std::string_view text(size_t row, size_t column) const { return cells_[row * headings_.size() + column]; }
  double number(size_t row, size_t column) const {
    return file_.number(text(row, column), column, lines_[row]);
  }
  double id(size_t row, size_t column) const {
    return file_.whole_number(text(row, column), column, lines_[row]);
  }

  std::string place(size_t row) const { return file_.place(lines_[row]); }

  template <class... Args>
  [[noreturn]] void refuse(size_t row, fmt::format_string<Args...> format, Args&&... args) const {
    spikehelm::refuse("{}: {}", place(row), fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  void add_row(const TableReader& row);

  TableFile file_;
  std::vector<std::string> headings_, cells_;
  std::vector<uint64_t> lines_;
};

}  // namespace spikehelm::sonata
