#pragma once

#include <string>
#include <string_view>

#include "engine/base/text.h"

namespace spikehelm {

// A user's text as a CSV field, in quotes where it needs them. Text that a spreadsheet would take for a
// formula gets an apostrophe in front. So does text that starts with one, so removing one always gives the
// text back.
inline std::string csv_field(std::string_view text) {
  const std::string_view visible = trim(text);
  std::string field = visible.find_first_of("=+-@'") == 0 ? "'" : "";
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  const bool needs_quotes = visible != text || text.find_first_of(",;\"\t\r\n") != std::string_view::npos;
  return needs_quotes ? '"' + field + '"' : field;
}

}  // namespace spikehelm
