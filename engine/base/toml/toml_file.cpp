// The one place that uses toml++.
#include <regex.h>
#include <toml++/toml.h>

#include "engine/base/files.h"
#include "engine/base/toml/document.h"

namespace spikehelm {
namespace {

constexpr uint64_t kTomlBytes = 64 << 20;
constexpr uint64_t kTomlValues = 4'000'000;
constexpr uint32_t kTomlKeyParts = 16;
constexpr uint64_t kTomlKeyDots = 100'000;  // in all; the parser's time grows with their square

// Where the match after the first `allowed` ones begins, if there are that many.
std::optional<size_t> find_excess(const std::string& text, const std::string& pattern, uint64_t allowed) {
  regex_t compiled;
  if (regcomp(&compiled, pattern.c_str(), REG_EXTENDED | REG_NEWLINE) != 0) throw std::bad_alloc();
  const std::unique_ptr<regex_t, void (*)(regex_t*)> owner(&compiled, regfree);
  for (regmatch_t match{0, 0};;) {
    match = {match.rm_eo, static_cast<regoff_t>(text.size())};
    if (regexec(&compiled, text.c_str(), 1, &match, REG_STARTEND) != 0) return std::nullopt;
    if (allowed-- == 0) return match.rm_so;
  }
}

// toml++ limits the nesting of brackets, but not dotted keys. It recurses once for each part of a key, and
// its time grows with the square of their number.
void check_dotted_keys(const std::string& text, const std::string& file) {
  const std::string part = R"(\.[[:blank:]]*([[:alnum:]_-]+|"([^"\]|\\.)*"|'[^']*')[[:blank:]]*)";
  const auto place = [&](size_t at) { return file_line(file, line_number(text, at)); };
  // A key's dot is followed by another dot or by =, or else it stands in a table's header.
  const std::string key_dot = part + R"([.=]|^[[:blank:]]*\[[^],.]*\.[^],]*]+[[:blank:]]*(#|$))";
  if (const auto at = find_excess(text, key_dot, kTomlKeyDots)) {
    refuse("{}: the file's keys have more than {} dots; write tables in {{ }}", place(*at),
           format_count(kTomlKeyDots));
  }
  if (const auto at = find_excess(text, fmt::format("({}){{{}}}", part, kTomlKeyParts), 0))
    refuse("{}: a key has more than {} dotted parts", place(*at), kTomlKeyParts);
}

TomlValue convert(const toml::node& node, std::string_view key,
                  const std::shared_ptr<const std::string>& file) {
  using Kind = TomlValue::Kind;
  TomlValue value{Kind::date, std::max<uint32_t>(node.source().begin.line, 1), file, std::string(key)};
  if (const auto* table = node.as_table()) {
    value.kind = Kind::table;
    value.items.reserve(table->size());
    for (const auto& [name, item] : *table) value.items.push_back(convert(item, name.str(), file));
  } else if (const auto* list = node.as_array()) {
    value.kind = Kind::list;
    value.items.reserve(list->size());
    // Each item gets a copy of the key, which must therefore be short.
    for (const toml::node& item : *list) value.items.push_back(convert(item, key.substr(0, 32), file));
  } else if (const auto* text = node.as_string()) {
    value.kind = Kind::text;
    value.characters = text->get();
  } else if (const auto* integer = node.as_integer()) {
    value.kind = Kind::integer;
    value.amount = static_cast<double>(integer->get());
    value.characters = std::to_string(integer->get());
  } else if (const auto* real = node.as_floating_point()) {
    value.kind = Kind::real;
    value.amount = real->get();
  } else if (const auto* boolean = node.as_boolean()) {
    value.kind = Kind::boolean;
    value.amount = boolean->get() ? 1 : 0;
  }
  return value;
}

std::string_view line_of(std::string_view text, uint32_t line) {
  for (; line > 1 && text.find('\n') != std::string_view::npos; --line)
    text.remove_prefix(text.find('\n') + 1);
  return trim(text.substr(0, text.find('\n')));
}

TomlValue parse(std::string& text, std::string_view name,
                const std::shared_ptr<const std::string>& file) try {
  return convert(toml::parse(text), name, file);
} catch (const toml::parse_error& error) {
  const uint32_t number = error.source().begin.line;
  const std::string_view line = line_of(text, number);
  // Text pasted from a web page brings no-break spaces, which TOML does not take for blanks.
  constexpr std::string_view kNoBreakSpace = "\u00A0";
  if (line.find(kNoBreakSpace) != std::string_view::npos) {
    for (size_t at = 0; (at = text.find(kNoBreakSpace, at)) != std::string::npos;)
      text[at] = text[at + 1] = ' ';
    check_dotted_keys(text, *file);
    return parse(text, name, file);
  }
  std::string cause(error.description());
  std::ranges::replace_if(
      cause, [](unsigned char c) { return c < 0x20; }, ' ');
  if (std::ranges::any_of(line, [](unsigned char c) { return c >= 0x80; }))
    cause += "; outside quotes and comments, write straight quotes and a plain minus";
  refuse("{}: {} is not valid TOML. {}", file_line(*file, number), in_quotes(line), cause);
}

}  // namespace

TomlValue read_toml_file(const std::filesystem::path& path, std::string_view name, const AskForMemory& ask) {
  ask(checked_file_size(path, kTomlBytes));
  return read_toml_text(read_text_file(path, kTomlBytes), path, name, ask);
}

TomlValue read_toml_text(std::string text, const std::string& file, std::string_view name,
                         const AskForMemory& ask) {
  constexpr uint64_t kBytesPerValue = 2 * sizeof(TomlValue);  // with that of toml++
  // Every value follows one of these marks.
  const uint64_t values =
      std::ranges::count_if(text, [](char c) { return c == '=' || c == ',' || c == '['; });
  if (values > kTomlValues) {
    refuse("{}: the file has more than {} values; put long lists of spikes in a table", file,
           format_count(kTomlValues));
  }
  if (ask) ask(values * kBytesPerValue);
  check_dotted_keys(text, file);
  return parse(text, name, std::make_shared<const std::string>(file));
}

}  // namespace spikehelm
