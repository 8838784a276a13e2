// The one place that uses toml++.
#include <toml++/toml.h>

#include <cstring>

#include "engine/formats/common/file_limits.h"
#include "engine/formats/toml/document.h"

namespace spikehelm {
namespace {

// Walks the text before toml++ does, which recurses once for each level and keeps every value in memory.
class Survey {
 public:
  Survey(std::string& text, const std::string& file) : text_(text), file_(file) {}

  // Gives the number of values.
  uint64_t run() {
    while (at_ < text_.size()) {
      const char c = text_[at_];
      if (c == '#') {
        at_ = std::min(text_.find('\n', at_), text_.size());
      } else if (c == '"' || c == '\'') {
        skip_string(c);
      } else if ((c & 0x80) != 0) {
        blank_out_wide_space();
      } else {
        note_symbol(c);
        ++at_;
      }
    }
    return values_;
  }

 private:
  [[noreturn]] void stop(const std::string& cause) const {
    refuse("{}: {}", file_line(file_, 1 + std::count(text_.data(), text_.data() + at_, '\n')), cause);
  }

  std::string_view rest() const { return std::string_view(text_).substr(std::min(at_, text_.size())); }

  void skip_string(char quote) {
    const std::string triple(3, quote);
    const bool long_form = rest().starts_with(triple);
    for (at_ += long_form ? 3 : 1; at_ < text_.size(); ++at_) {
      if (text_[at_] == '\\' && quote == '"') {
        ++at_;
      } else if (!long_form && (text_[at_] == quote || text_[at_] == '\n')) {
        ++at_;
        return;
      } else if (long_form && rest().starts_with(triple)) {
        at_ = text_.find_first_not_of(quote, at_);
        return;
      }
    }
  }

  // Text pasted from a web page brings no-break spaces.
  void blank_out_wide_space() {
    if (!rest().starts_with("\u00A0")) {
      stop(
          "outside quotes and comments only plain characters can stand; write straight quotes and a plain "
          "minus");
    }
    text_[at_] = text_[at_ + 1] = ' ';
  }

  // toml++ 3.3 takes for granted that a key follows the opening bracket.
  void check_header() const {
    std::string_view key = rest().substr(rest().starts_with("[[") ? 2 : 1);
    key.remove_prefix(std::min(key.find_first_not_of(" \t"), key.size()));
    if (key.empty() ||
        (std::isalnum(static_cast<unsigned char>(key[0])) == 0 && std::strchr("_-\"'", key[0]) == nullptr)) {
      stop("a name must follow the bracket, as in [[population]]");
    }
  }

  void note_symbol(char c) {
    if (c == '.' && ++dots_ >= limits::kTomlDepth) {
      stop(fmt::format("a key has more than {} dotted parts", limits::kTomlDepth));
    }
    if (std::strchr("=,[]{}\n", c) == nullptr) return;
    if (c == '=' || (c == ']' && !in_value_)) key_dots_ += dots_;
    dots_ = 0;
    if (c == '[' && depth_ == 0 && !in_value_) check_header();
    if (c == '=') in_value_ = true;
    if (c == '\n' && depth_ == 0) in_value_ = false;
    if (c == '[' || c == '{') ++depth_;
    if ((c == ']' || c == '}') && depth_ > 0) --depth_;
    if (c == '=' || c == ',' || c == '[') ++values_;
    if (depth_ > limits::kTomlDepth)
      stop(fmt::format("brackets are nested more than {} deep", limits::kTomlDepth));
    if (values_ > limits::kTomlValues) {
      stop(fmt::format("the file has more than {} values; put long lists of spikes in a table",
                       format_count(limits::kTomlValues)));
    }
    if (key_dots_ > limits::kTomlKeyDots) {
      stop(fmt::format("the file's keys have more than {} dots; write tables in {{ }}",
                       format_count(limits::kTomlKeyDots)));
    }
  }

  std::string& text_;
  const std::string& file_;
  size_t at_ = 0;
  uint64_t values_ = 0, key_dots_ = 0;
  uint32_t depth_ = 0, dots_ = 0;
  bool in_value_ = false;
};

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

}  // namespace

TomlValue read_toml_file(const std::filesystem::path& path, MemoryBudget& budget) {
  constexpr uint64_t kBytesPerValue = 2 * sizeof(TomlValue);  // with that of toml++
  const auto file = std::make_shared<const std::string>(path.string());
  std::string text = budget.read_text(path, limits::kTomlBytes);
  budget.require(*file, Survey(text, *file).run() * kBytesPerValue);
  try {
    return convert(toml::parse(text), "model", file);
  } catch (const toml::parse_error& error) {
    const uint32_t line = error.source().begin.line;
    std::string cause(error.description());
    std::replace_if(
        cause.begin(), cause.end(), [](unsigned char c) { return c < 0x20; }, ' ');
    refuse("{}: {} is not valid TOML. {}", file_line(*file, line), in_quotes(line_of(text, line)), cause);
  }
}

}  // namespace spikehelm
