#include "engine/base/toml/document.h"

#include <cmath>

namespace spikehelm {
namespace {

using Kind = TomlValue::Kind;

[[noreturn]] void refuse_kind(const TomlValue& value, std::string_view wanted) {
  constexpr std::array kKinds = {"text",   "a number", "a number", "true or false",
                                 "a list", "a table",  "a date",   "an array"};
  value.refuse("{} must be {}, not {}{}", in_quotes(value.key), wanted,
               kKinds[static_cast<size_t>(value.kind)], value.kind == Kind::text ? " in quotes" : "");
}

bool same_key(std::string_view a, std::string_view b) {
  return a.size() == b.size() && to_lower(a) == to_lower(b);
}

}  // namespace

double TomlValue::number() const {
  if (const auto quoted = kind == Kind::text ? parse_number(trim(characters)) : std::nullopt) return *quoted;
  if (kind != Kind::integer && kind != Kind::real) refuse_kind(*this, "a number");
  return amount;
}

uint64_t TomlValue::whole_number(uint64_t highest) const {
  const double value = number();
  if (!(value >= 0 && value <= static_cast<double>(highest)) || value != std::floor(value)) {
    refuse("{} has {}, and must be a whole number from 0 to {}", in_quotes(key), value,
           format_count(highest));
  }
  return static_cast<uint64_t>(value);
}

bool TomlValue::boolean() const {
  if (kind != Kind::boolean) refuse_kind(*this, "true or false");
  return amount != 0;
}

const std::string& TomlValue::text() const {
  if (kind != Kind::text && kind != Kind::integer) refuse_kind(*this, "text in quotes");
  return characters;
}

std::span<const TomlValue> TomlValue::list() const {
  if (kind != Kind::list) refuse_kind(*this, "a list in [ ]");
  return items;
}

std::vector<double> TomlValue::numbers() const {
  if (const auto* whole = std::any_cast<std::vector<double>>(&array)) return *whole;
  std::vector<double> all;
  all.reserve(items.size());
  for (const TomlValue& item : list()) all.push_back(item.number());
  return all;
}

void TomlValue::allow_keys(std::span<const std::string> known) const {
  if (kind != Kind::table) refuse_kind(*this, "a table");
  for (const TomlValue& item : items) {
    if (std::ranges::none_of(known, [&](const std::string& name) { return same_key(name, item.key); })) {
      item.refuse("unknown key {}; {}", in_quotes(item.key), suggest(item.key, known));
    }
    if (const TomlValue* first = find(item.key); first != &item) {
      item.refuse("{} repeats {}{}", in_quotes(item.key), in_quotes(first->key),
                  first->line > 0 ? fmt::format(" of line {}", first->line) : "");
    }
  }
}

const TomlValue* TomlValue::find(std::string_view name) const {
  if (kind != Kind::table) refuse_kind(*this, "a table");
  const auto found =
      std::ranges::find_if(items, [&](const TomlValue& item) { return same_key(name, item.key); });
  return found == items.end() ? nullptr : &*found;
}

const TomlValue& TomlValue::require(std::string_view name) const {
  const TomlValue* found = find(name);
  if (found == nullptr) refuse("this {} needs the key '{}'", to_lower(key), name);
  return *found;
}

double TomlValue::number_or(std::string_view name, double otherwise) const {
  const TomlValue* found = find(name);
  return found != nullptr ? found->number() : otherwise;
}

std::span<const TomlValue> TomlValue::tables(std::string_view name) const {
  const TomlValue* found = find(name);
  if (found == nullptr) return {};
  if (found->kind == Kind::table) return {found, 1};
  if (found->kind != Kind::list) refuse_kind(*found, "a list of tables");
  return found->items;
}

}  // namespace spikehelm
