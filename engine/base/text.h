#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spikehelm {

// The whole text as a finite number, whatever the locale.
std::optional<double> parse_number(std::string_view text);

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::string join(std::span<const std::string> words, std::string_view separator = ", ");

// A user's text for a message: in quotes, shortened, with control characters escaped.
std::string in_quotes(std::string_view text);

// "did you mean 'x'?" if one of `known` is close to `word`, and otherwise a short list of the choices.
std::string suggest(std::string_view word, std::span<const std::string> known);

// Quoted if need be, so that a command line that we print can be pasted into a shell.
std::string shell_word(std::string_view word);

// A size such as "512MiB" or "2 GB".
std::optional<uint64_t> parse_bytes(std::string_view text);

// Such as "1 rank" or "41,174 neurons". Without a `plural`, it is the noun and an s.
std::string counted(uint64_t count, std::string_view noun, std::string_view plural = {});

std::string format_count(uint64_t count);    // 41,174
std::string format_bytes(uint64_t bytes);    // 1.5 GiB
std::string format_digest(uint64_t digest);  // 16 hex digits

}  // namespace spikehelm
