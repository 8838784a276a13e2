// Finds out how a text table is laid out: its separator, its header and where its rows begin.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/formats/common/cells.h"

namespace spikehelm {

struct TableColumn {
  std::vector<std::string> names;  // as read_heading() gives them; the first is ours
  bool required = true;
  bool text = false;  // whether it holds names, which may start with # as a comment does
};

struct TableLayout {
  struct Found {
    size_t position = 0;
    std::string label;  // what messages call the column
    Heading heading;
  };

  struct Ignored {
    size_t position = 0;
    std::string heading;
  };

  char separator = ',';
  size_t first_row = 0;                       // offset in the text
  size_t width = 0;                           // a row has nothing beyond this many cells
  uint64_t header_line = 0;                   // 0 for a table with no header
  std::string header;                         // its trimmed text, since joined files repeat it
  bool pynn = false;                          // whether the header is PyNN's "# columns = [...]"
  std::vector<std::optional<Found>> columns;  // in the order asked for
  bool starts_with_text = false;              // whether the first column holds names
  std::vector<Ignored> ignored;               // the other columns that have a heading
};

// A table with no header must have the first `n` columns in order, for one of `plain_widths`.
// Throws InputError.
TableLayout find_layout(std::string_view text, const std::string& file, std::span<const TableColumn> columns,
                        std::span<const size_t> plain_widths);

}  // namespace spikehelm
