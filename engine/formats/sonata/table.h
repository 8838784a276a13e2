// A text table with a header: node types, edge types, input spikes or currents. SONATA separates cells with
// blanks; tables that a spreadsheet saved with tabs, commas or semicolons are read too.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "engine/base/error.h"
#include "engine/formats/common/memory_budget.h"

namespace spikehelm::sonata {

// Whether the text stands for no value: it is empty, NULL or NONE.
bool is_null(std::string_view text);

// A column's name as tables are searched for it: in lower case, with _ for blanks and hyphens.
std::string plain_heading(std::string_view text);

class Table {
 public:
  // The header is the first line that has one of the columns `keys`.
  Table(const std::filesystem::path& file, const std::vector<std::string>& keys, MemoryBudget& budget);

  const std::string& file() const { return file_; }
  size_t rows() const { return lines_.size(); }
  const std::vector<std::string>& headings() const { return headings_; }
  std::optional<size_t> find(std::string_view heading) const;
  size_t column(const std::vector<std::string>& headings) const;  // the first that exists

  std::string_view text(size_t row, size_t column) const;  // empty for NULL
  double number(size_t row, size_t column) const;
  double id(size_t row, size_t column) const;  // a whole number from 0

  std::string place(size_t row) const;

  template <class... Args>
  [[noreturn]] void refuse(size_t row, fmt::format_string<Args...> format, Args&&... args) const {
    spikehelm::refuse("{}: {}", place(row), fmt::format(format, std::forward<Args>(args)...));
  }

 private:
  struct Marks {
    bool point = false, comma = false;
  };

  bool take_header(std::string_view line, const std::vector<std::string>& keys);
  void add_row(std::string_view line, std::vector<std::string> cells, size_t number);
  Marks decimal_marks() const;

  std::string file_;
  char separator_ = ' ';
  std::vector<std::string> headings_, cells_;
  std::vector<size_t> lines_;
  mutable std::optional<Marks> marks_;  // looked for when the first cell such as 1,234 needs them
};

}  // namespace spikehelm::sonata
