#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace spikehelm::cli {

// The body of an http or https address. Throws if the transfer fails, stalls or exceeds `max_bytes`.
std::string download(const std::string& url, uint64_t max_bytes);

// In lower-case hex digits.
std::string sha256(std::string_view bytes);

}  // namespace spikehelm::cli
