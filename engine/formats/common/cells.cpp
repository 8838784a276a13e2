#include "engine/formats/common/cells.h"

#include <array>

#include "engine/base/text.h"
#include "engine/formats/common/file_limits.h"

namespace spikehelm {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kLongestNumber = 100, kLongestHeading = 200;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_blank(char c) { return c == ' ' || c == '\t'; }

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != kNone; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

// The position of the quote that ends the cell opened at `open`, if it is a properly quoted cell.
size_t closing_quote(std::string_view text, size_t open, char separator) {
  size_t at = text.find('"', open + 1);
  while (at != kNone && at + 1 < text.size() && text[at + 1] == '"') at = text.find('"', at + 2);
  if (at == kNone) return kNone;
  for (size_t next = at + 1; next < text.size() && text[next] != separator && text[next] != '\n'; ++next) {
    if (!is_blank(text[next])) return kNone;
    if (separator == ' ') break;
  }
  return at;
}

// `text` is a number whose whole part may be grouped in threes by `group`, a blank or an apostrophe.
std::optional<double> read_with(std::string text, char decimal, char group) {
  const size_t first = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  const size_t end = std::min(text.find_first_of(std::string{decimal, 'e', 'E'}), text.size());
  const size_t mark = text.find_first_of(std::string{group, ' ', '\''});
  if (mark < end) {
    if (mark == first || mark > first + 3 || text[first] == '0' || (end - mark) % 4 != 0) return std::nullopt;
    if (end < text.size() && text[end] != decimal) return std::nullopt;  // 1,234e5 has no thousands
    const char used = text[mark];
    for (size_t at = end; at > mark; at -= 4) {
      if (text[at - 4] != used) return std::nullopt;
      text.erase(at - 4, 1);
    }
  }
  if (text.find(group) != kNone) return std::nullopt;
  std::ranges::replace(text, decimal, '.');
  return parse_number(text);
}

// Whether it could be a whole number with a point between its thousands.
bool looks_grouped(std::string_view number) {
  if (number.starts_with('-') || number.starts_with('+')) number.remove_prefix(1);
  const size_t point = number.find('.');
  return point >= 1 && point <= 3 && number.size() == point + 4 && number[0] != '0' &&
         std::all_of(number.begin() + point + 1, number.end(), is_digit);
}

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words(1);
  for (const char c : text) {
    if (is_digit(c) || (c >= 'a' && c <= 'z')) {
      words.back() += c;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

}  // namespace

size_t split_row(std::string_view text, char separator, std::vector<std::string_view>& cells) {
  cells.clear();
  const bool blanks = separator == ' ';
  for (size_t at = 0;; ++at) {
    while (at < text.size() && is_blank(text[at]) && (blanks || text[at] != separator)) ++at;
    const size_t start = at;
    const size_t close = at < text.size() && text[at] == '"' ? closing_quote(text, at, separator) : kNone;
    if (close != kNone) at = close;
    const bool last = cells.size() >= limits::kTableColumns;
    while (at < text.size() && text[at] != '\n' &&
           (last || (blanks ? !is_blank(text[at]) : text[at] != separator))) {
      ++at;
    }
    cells.push_back(
        trim(close != kNone ? text.substr(start + 1, close - start - 1) : text.substr(start, at - start)));
    if (at == text.size()) return at;
    if (text[at] == '\n') return at + 1;
  }
}

bool has_too_many_columns(std::span<const std::string_view> cells) {
  return cells.size() > limits::kTableColumns && !cells.back().empty();
}

bool is_dashes(std::string_view cell) {
  std::string text(cell.substr(0, kLongestHeading));
  for (const char* dash : {"\u2010", "\u2013", "\u2014", "\u2212"}) text = replaced(text, dash, "-");
  return text.find('-') != kNone && text.find_first_not_of("-()[]: ") == kNone;
}

bool is_comment(std::string_view text) {
  constexpr std::array kErrors = {"#N/A",   "#NV",   "#DIV/0!", "#REF!",  "#VALUE!",
                                  "#NAME?", "#NUM!", "#NULL!",  "#WERT!", "#BEZUG!"};
  if (!text.starts_with('#'))
    return text.starts_with('%') || text.starts_with("//") || text.starts_with("```");
  return std::ranges::none_of(kErrors, [&](const char* error) { return text.starts_with(error); });
}

std::string cell_text(std::string_view cell) {
  std::string text;
  for (size_t at = 0; at < cell.size(); ++at) {
    text += cell[at];
    if (cell.substr(at).starts_with("\"\"")) ++at;
  }
  return text;
}

Readings read_cell(std::string_view cell) {
  if (cell.empty() || cell.size() > kLongestNumber) return {};
  if (const std::optional<double> plain = parse_number(cell)) {
    if (cell.find('.') == kNone) return {plain, plain};
    return {plain, looks_grouped(cell) ? parse_number(replaced(std::string(cell), ".", "")) : std::nullopt};
  }
  std::string text(cell);
  if (std::ranges::any_of(cell, [](char c) { return (c & 0x80) != 0; })) {
    for (const char* space : {"\u00A0", "\u202F", "\u2009"}) text = replaced(text, space, " ");
    for (const char* minus : {"\u2212", "\u2013"}) text = replaced(text, minus, "-");
    text = trim(replaced(text, "\u2019", "'"));
  }
  // The two ways in which a spreadsheet keeps a number as text.
  if (text.starts_with("=\"") && text.ends_with('"')) text = replaced(text.substr(1), "\"", "");
  if (text.starts_with('\''))
    text = text.substr(1, text.size() - (text.size() > 1 && text.ends_with('\'') ? 2 : 1));
  if (text.ends_with(',')) return {};
  return {read_with(text, '.', ','), read_with(text, ',', '.')};
}

Heading read_heading(std::string_view cell) {
  constexpr std::array kUnits = {"ms", "msec", "s",  "sec", "seconds", "us",
                                 "pa", "na",   "ua", "mv",  "v",       "ns"};
  const std::string text =
      replaced(replaced(to_lower(cell.substr(0, kLongestHeading)), "\u00B5", "u"), "\u03BC", "u");
  const size_t bracket = std::min(text.find_first_of("(["), text.size());
  std::vector<std::string> name = words_of(text.substr(0, bracket)), unit = words_of(text.substr(bracket));
  if (unit.size() > 1 && unit[0] == "in") unit.erase(unit.begin());
  if (unit.empty() && name.size() > 1 && std::ranges::find(kUnits, name.back()) != kUnits.end()) {
    unit = {name.back()};
    name.pop_back();
    if (name.size() > 1 && name.back() == "in") name.pop_back();
  }
  Heading heading{join(name, ""), join(unit, "")};
  if (heading.unit == "msec") heading.unit = "ms";
  if (heading.unit == "sec" || heading.unit == "seconds") heading.unit = "s";
  return heading;
}

}  // namespace spikehelm
