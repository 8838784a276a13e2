#include "engine/formats/common/json_value.h"

#include <nlohmann/json.hpp>

#include "engine/base/files.h"
#include "engine/formats/common/cells.h"
#include "engine/formats/common/file_limits.h"
#include "engine/model/checks.h"

namespace spikehelm {
namespace {

size_t non_finite_word_length(std::string_view text) {
  for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
    if (text.starts_with(word)) return word.size();
  }
  return 0;
}

// The JSON library takes no NaN or Infinity and has no limit on nesting, so this turns those words into null
// and refuses deep nesting.
std::string to_strict_json(const Checker& check, std::string_view text) {
  std::string strict;
  strict.reserve(text.size());
  bool in_string = false, escaped = false;
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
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
      if (depth > limits::kJsonDepth)
        check.refuse("line {}: nested more than {} deep", line_number(text, at), limits::kJsonDepth);
    }
    strict += c;
  }
  return strict;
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
    check.refuse("line {}: this is not valid JSON, near {}", line_number(text, at),
                 in_quotes(text.substr(at - std::min<size_t>(at, 20), 40)));
  } catch (const nlohmann::json::out_of_range&) {
    check.refuse("the file holds a number that is too large for a double");
  }
}

}  // namespace

struct JsonValue::Document {
  std::filesystem::path path;
  nlohmann::json root;
};

JsonValue JsonValue::read(const std::filesystem::path& path) {
  const auto document = std::make_shared<Document>();
  document->path = path;
  document->root = parse_json(path, read_text_file(path, limits::kDataFileBytes));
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

std::optional<JsonValue> JsonValue::find(std::string_view key) const {
  expect(is_object(), "an object in braces");
  const auto found = value_->find(key);
  if (found == value_->end()) return std::nullopt;
  const std::string quoted = in_quotes(key);  // escapes control characters, and shortens
  return JsonValue(document_, &*found,
                   place_ + (place_.empty() ? "" : ".") + quoted.substr(1, quoted.size() - 2));
}

JsonValue JsonValue::at(std::string_view key) const {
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

}  // namespace spikehelm
