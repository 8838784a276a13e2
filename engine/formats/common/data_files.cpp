#include "engine/formats/common/data_files.h"

#include <algorithm>
#include <bit>
#include <nlohmann/json.hpp>

#include "engine/base/files.h"
#include "engine/model/checks.h"

namespace spikehelm {
namespace {

size_t line_at(std::string_view text, size_t offset) {
  const std::string_view before = text.substr(0, offset);
  return 1 + std::count(before.begin(), before.end(), '\n');
}

size_t non_finite_word_length(std::string_view text) {
  for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
    if (text.starts_with(word)) return word.size();
  }
  return 0;
}

// Turns Python's non-finite words into null, and refuses deep nesting before a tree is built.
std::string to_strict_json(const Checker& check, std::string_view text) {
  std::string strict;
  strict.reserve(text.size());
  bool in_string = false, escaped = false;
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\0')
      check.refuse("line {}: there is a zero byte, so this is not UTF-8 JSON", line_at(text, at));
    if (in_string) {
      in_string = escaped || c != '"';
      escaped = !escaped && c == '\\';
    } else if (const size_t length = non_finite_word_length(text.substr(at))) {
      strict += "null";
      at += length - 1;
      continue;
    } else {
      in_string = c == '"';
      if (c == '[' || c == '{') ++depth;
      if (c == ']' || c == '}') --depth;
      if (depth > kJsonDepth)
        check.refuse("line {}: nested more than {} deep", line_at(text, at), kJsonDepth);
    }
    strict += c;
  }
  return strict;
}

uint64_t little_endian(std::string_view bytes) {
  uint64_t value = 0;
  for (size_t i = bytes.size(); i-- > 0;) value = value << 8 | static_cast<unsigned char>(bytes[i]);
  return value;
}

// Removes `count` bytes from the front of `rest`.
std::string_view take(const Checker& check, std::string_view& rest, size_t count) {
  if (rest.size() < count) check.refuse("the file is cut short inside its header");
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(count);
  return taken;
}

// The header is a Python dictionary, as in {'descr': '<f8', 'fortran_order': False, 'shape': (2, 3), }.
// Gives the value of `key` without blanks and quotes.
std::string header_value(const Checker& check, std::string_view header, std::string_view key) {
  std::string bare(header);
  std::erase_if(bare, [](char c) { return c == ' ' || c == '\n' || c == '\'' || c == '"'; });
  const size_t found = bare.find(fmt::format("{}:", key));
  if (!bare.starts_with('{') || !bare.ends_with('}') || found == std::string::npos) {
    check.refuse("the header is damaged: it gives no {}", key);
  }
  const std::string rest = bare.substr(found + key.size() + 1);
  return rest.substr(0, rest.starts_with('(') ? rest.find(')') + 1 : rest.find_first_of(",}"));
}

nlohmann::json parse_json(const std::filesystem::path& path, std::string_view source) {
  const Checker check(path.string());
  const std::string text = to_strict_json(check, source);
  if (trim(text).empty()) check.refuse("the file is empty");
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::parse_error& error) {
    if (error.byte > text.size()) check.refuse("the file is cut short: its JSON does not end");
    const size_t at = error.byte - 1;
    check.refuse("line {}: this is not valid JSON, near {}", line_at(text, at),
                 in_quotes(text.substr(at - std::min<size_t>(at, 20), 40)));
  } catch (const nlohmann::json::out_of_range&) {
    check.refuse("the file holds a number that is too large for a double");
  }
}

}  // namespace

JsonFile::JsonFile(std::filesystem::path path)
    : path_(std::move(path)),
      root_(std::make_shared<const nlohmann::json>(parse_json(path_, read_file(path_, kDataFileBytes)))) {}

double JsonFile::number(std::initializer_list<std::string_view> keys, Range allowed) const {
  const Checker check(path_.string());
  const nlohmann::json* value = root_.get();
  std::string place;
  for (const std::string_view key : keys) {
    place += fmt::format("{}{}", place.empty() ? "" : ".", key);
    const auto found = value->find(std::string(key));
    if (found == value->end()) check.refuse("{} is missing", place);
    value = &*found;
  }
  if (!value->is_number()) check.refuse("{} is not a number", place);
  check.number(place, value->get<double>(), allowed);
  return value->get<double>();
}

struct JsonValue::Document {
  std::filesystem::path path;
  nlohmann::json root;
};

JsonValue JsonValue::read(const std::filesystem::path& path) {
  const auto document = std::make_shared<Document>();
  document->path = path;
  document->root = parse_json(path, read_text_file(path, kDataFileBytes));
  return {document, &document->root, ""};
}

const std::filesystem::path& JsonValue::file() const { return document_->path; }

bool JsonValue::operator==(const JsonValue& other) const { return *value_ == *other.value_; }

bool JsonValue::is_null() const { return value_->is_null(); }
bool JsonValue::is_flag() const { return value_->is_boolean(); }
bool JsonValue::is_number() const { return value_->is_number(); }
bool JsonValue::is_text() const { return value_->is_string(); }
bool JsonValue::is_list() const { return value_->is_array(); }
bool JsonValue::is_object() const { return value_->is_object(); }

void JsonValue::expect(bool holds, std::string_view what) const {
  if (holds) return;
  if (is_text()) refuse("expected {}, and found the text {}", what, in_quotes(value_->get<std::string>()));
  if (is_null()) refuse("expected {}, and found null, NaN or Infinity", what);
  refuse("expected {}, and found {}", what,
         is_list()     ? "a list"
         : is_object() ? "an object"
                       : value_->dump());
}

bool JsonValue::flag() const {
  expect(is_flag(), "true or false");
  return value_->get<bool>();
}

double JsonValue::number(Range allowed) const {
  expect(is_number(), "a number");
  const auto number = value_->get<double>();
  if (!within(number, allowed)) Checker(file().string()).number(place_, number, allowed);
  return number;
}

const std::string& JsonValue::text() const {
  expect(is_text(), "text in quotes");
  return value_->get_ref<const std::string&>();
}

std::vector<std::string> JsonValue::keys() const {
  expect(is_object(), "an object in braces");
  std::vector<std::string> keys;
  for (auto member = value_->begin(); member != value_->end(); ++member) keys.push_back(member.key());
  return keys;
}

std::optional<JsonValue> JsonValue::find(const std::string& key) const {
  expect(is_object(), "an object in braces");
  const auto found = value_->find(key);
  if (found == value_->end()) return std::nullopt;
  const std::string quoted = in_quotes(key);  // escapes control characters, and shortens
  return JsonValue(document_, &*found,
                   place_ + (place_.empty() ? "" : ".") + quoted.substr(1, quoted.size() - 2));
}

JsonValue JsonValue::at(const std::string& key) const {
  std::optional<JsonValue> found = find(key);
  if (!found) refuse("{} is missing", key);
  return std::move(*found);
}

std::vector<JsonValue> JsonValue::items() const {
  if (!is_list()) return {*this};
  std::vector<JsonValue> items;
  for (const nlohmann::json& item : *value_) {
    items.push_back({document_, &item, fmt::format("{}[{}]", place_, items.size())});
  }
  return items;
}

std::vector<double> read_npy_matrix(const std::filesystem::path& path, size_t rows, size_t columns,
                                    Range allowed) {
  constexpr std::string_view kMagic = "\x93NUMPY";
  const Checker check(path.string());
  const std::string bytes = read_file(path, kDataFileBytes);
  std::string_view rest = bytes;
  if (take(check, rest, kMagic.size()) != kMagic) check.refuse("this is not a NumPy .npy file");
  const int version = static_cast<unsigned char>(take(check, rest, 2)[0]);
  if (version < 1 || version > 3) check.refuse("the .npy version is {}, and 1 to 3 are known", version);
  const size_t header_size = little_endian(take(check, rest, version == 1 ? 2 : 4));
  const std::string_view header = take(check, rest, header_size);

  const std::string type = header_value(check, header, "descr");
  if (type != "<f8") check.refuse("the values have type {}, and must be doubles ('<f8')", in_quotes(type));
  const std::string shape = header_value(check, header, "shape");
  if (shape != fmt::format("({},{})", rows, columns)) {
    check.refuse("the shape is {}, and must be ({}, {})", in_quotes(shape), rows, columns);
  }
  const std::string by_column = header_value(check, header, "fortran_order");
  if (by_column != "True" && by_column != "False") {
    check.refuse("the header is damaged: fortran_order is {}", in_quotes(by_column));
  }
  const size_t expected = rows * columns * sizeof(double);
  if (rest.size() != expected) {
    check.refuse("the file is {}: it has {} bytes of values, and its shape needs {}",
                 rest.size() < expected ? "cut short" : "too long", format_count(rest.size()),
                 format_count(expected));
  }

  std::vector<double> values(rows * columns);
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t row = i / columns, column = i % columns;
    const size_t stored = by_column == "True" ? column * rows + row : i;
    values[i] = std::bit_cast<double>(little_endian(rest.substr(stored * sizeof(double), sizeof(double))));
    if (!within(values[i], allowed)) {
      check.number(fmt::format("the value at [{}, {}]", row, column), values[i], allowed);
    }
  }
  return values;
}

}  // namespace spikehelm
