#include "engine/base/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <numeric>

namespace spikehelm {
namespace {

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 0; i < a.size(); ++i) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t replaced = diagonal + (a[i] == b[j] ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, row[j + 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string_view trim(std::string_view text) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

std::string join(std::span<const std::string> words, std::string_view separator) {
  return fmt::format("{}", fmt::join(words, separator));
}

std::string in_quotes(std::string_view text) {
  size_t shown = std::min<size_t>(text.size(), 80);
  while (shown < text.size() && shown > 0 && (text[shown] & 0xC0) == 0x80) --shown;  // keep UTF-8 whole
  std::string out = "'";
  for (const char c : text.substr(0, shown)) {
    const auto byte = static_cast<unsigned char>(c);
    out += byte < 0x20 || byte == 0x7F ? fmt::format("\\x{:02x}", byte) : std::string(1, c);
  }
  return out + (shown < text.size() ? "...'" : "'");
}

std::string suggest(std::string_view word, std::span<const std::string> known) {
  const std::string lower = to_lower(word.substr(0, 64));
  const std::string* best = nullptr;
  size_t best_distance = std::max<size_t>(lower.size() / 3, lower.size() > 3 ? 2 : 1) + 1;
  for (const std::string& candidate : known) {
    const size_t distance = edit_distance(lower, to_lower(candidate));
    if (distance < best_distance) {
      best = &candidate;
      best_distance = distance;
    }
  }
  if (best != nullptr) return fmt::format("did you mean {}?", in_quotes(*best));
  if (known.empty()) return "there is none to choose from";
  constexpr size_t kListed = 16;
  return fmt::format("choose from {}{}", join(known.first(std::min(known.size(), kListed))),
                     known.size() > kListed ? ", ..." : "");
}

std::string shell_word(std::string_view word) {
  const auto plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::strchr("_-./=:,+", c) != nullptr;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), plain)) return std::string(word);
  std::string out = "'";
  for (const char c : word) out += c == '\'' ? "'\\''" : std::string(1, c);
  return out + "'";
}

std::optional<uint64_t> parse_bytes(std::string_view text) {
  const size_t split = text.find_last_of("0123456789.") + 1;
  const std::optional<double> number = parse_number(trim(text.substr(0, split)));
  std::string unit = to_lower(trim(text.substr(split)));
  const bool decimal = unit.size() == 2 && unit[1] == 'b';  // GB is 10^9, while GiB and G are 2^30
  if (unit.ends_with('b')) unit.pop_back();
  if (unit.size() == 2 && unit[1] == 'i') unit.pop_back();
  const size_t prefix = std::string_view("kmgt").find(unit);
  if (!number || unit.size() > 1 || prefix == std::string_view::npos) return std::nullopt;
  const double bytes = *number * std::pow(decimal ? 1000 : 1024, unit.empty() ? 0 : prefix + 1);
  return bytes >= 1 && bytes < 1e18 ? std::optional(static_cast<uint64_t>(bytes)) : std::nullopt;
}

std::string format_count(uint64_t count) {
  std::string digits = std::to_string(count);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string counted(uint64_t count, std::string_view noun, std::string_view plural) {
  if (count != 1 && !plural.empty()) return fmt::format("{} {}", format_count(count), plural);
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

std::string format_bytes(uint64_t bytes) {
  constexpr std::array kUnits = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
  auto value = static_cast<double>(bytes);
  size_t unit = 0;
  for (; value >= 1024 && unit + 1 < kUnits.size(); ++unit) value /= 1024;
  return fmt::format("{:.{}f} {}", value, unit == 0 || value >= 100 ? 0 : 1, kUnits[unit]);
}

std::string format_digest(uint64_t digest) { return fmt::format("{:016x}", digest); }

}  // namespace spikehelm
