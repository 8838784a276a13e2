// Turns enumerators into the names that users write, and back.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "engine/base/error.h"
#include "engine/base/text.h"

namespace spikehelm {

// Names<Enum>::all is in the order of the enumerators.
template <class Enum>
struct Names;

template <class Enum>
std::string name_of(Enum value) {
  return Names<Enum>::all.at(static_cast<size_t>(value));
}

// Ignores letter case. Throws InputError with a suggestion.
template <class Enum>
Enum parse_name(std::string_view text) {
  const std::vector<std::string> names(Names<Enum>::all.begin(), Names<Enum>::all.end());
  const auto found = std::find(names.begin(), names.end(), to_lower(text));
  if (found == names.end())
    refuse("unknown {} {}; {}", Names<Enum>::what, in_quotes(text), suggest(text, names));
  return static_cast<Enum>(found - names.begin());
}

}  // namespace spikehelm
