// The cells of a text table, and the numbers in them, as spreadsheets and scripts write them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/file_place.h"

namespace spikehelm {

// Splits the row at the start of `text` and returns its length, with the line end. A blank as the separator
// stands for any run of blanks and tabs. Cells are trimmed and lose their outer quotes. Past
// limits::kTableColumns cells, the rest of the line is one cell.
size_t split_row(std::string_view text, char separator, std::vector<std::string_view>& cells);

// Whether split_row() found more cells than a table may have.
bool has_too_many_columns(std::span<const std::string_view> cells);

// Whether the cell means "no unit": dashes, perhaps in brackets or with Markdown's colons.
bool is_dashes(std::string_view cell);

// A failed formula such as #DIV/0! is no comment, since its row must not vanish.
bool is_comment(std::string_view text);

// The cell's text with each doubled quote made single.
std::string cell_text(std::string_view cell);

// What a cell means if the decimal mark is a point, and if it is a comma. The other mark, a blank or an
// apostrophe may group thousands. Only a form such as 1,234 has two different meanings.
struct Readings {
  std::optional<double> with_point, with_comma;

  bool any() const { return with_point || with_comma; }
};
Readings read_cell(std::string_view cell);

// A heading such as "Weight (pA)" or "time_ms", in lower case and without punctuation.
struct Heading {
  std::string name, unit;
};
Heading read_heading(std::string_view cell);

}  // namespace spikehelm
