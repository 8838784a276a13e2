#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace spikehelm {

// The finaliser of SplitMix64: a bijection in which every input bit reaches every output bit.
constexpr uint64_t mix(uint64_t x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
  return x ^ (x >> 31);
}

template <class... Words>
constexpr uint64_t hash_words(Words... words) {
  uint64_t hash = 0;
  ((hash = mix(hash + 0x9E3779B97F4A7C15 + static_cast<uint64_t>(words))), ...);
  return hash;
}

// Finds accidental damage. It is no defence against a forger.
inline uint64_t hash_bytes(std::string_view bytes) {
  uint64_t hash = bytes.size();
  for (size_t at = 0; at < bytes.size(); at += 8) {
    uint64_t word = 0;
    std::memcpy(&word, bytes.data() + at, bytes.size() - at < 8 ? bytes.size() - at : 8);
    hash = hash_words(hash + word);
  }
  return hash;
}

}  // namespace spikehelm
