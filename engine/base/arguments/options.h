// The common kinds of option. Each stores its value in `target`, which must outlive the parsing.
#pragma once

#include <cstdint>
#include <optional>

#include "engine/base/arguments/arguments.h"
#include "engine/base/names.h"

namespace spikehelm::cli {

// Each throws InputError unless the whole text is a number in the range.
double number_from(Text text, double low, double high);
uint64_t whole_number_from(Text text, uint64_t low, uint64_t high);

// Bytes, from text such as "512MiB". Throws InputError.
uint64_t size_from(Text text);

Option flag(Text name, Text help, bool& target);
inline Option json_flag(bool& target) { return flag("--json", "Prints JSON, for programs", target); }

Option text_option(Text name, Text value, Text help, auto& target) {
  return {name, value, help, [&target](Text text) { target = text; }};
}

Option number_option(Text name, Text value, Text help, auto& target, double low, double high) {
  return {name, value, help, [=, &target](Text text) { target = number_from(text, low, high); }};
}

Option whole_option(Text name, Text value, Text help, auto& target, uint64_t low, uint64_t high) {
  return {name, value, help, [=, &target](Text text) { target = whole_number_from(text, low, high); }};
}

// It may be given many times, and `take` gets each value.
Option repeated_option(Text name, Text value, Text help, const std::function<void(Text)>& take);

// Its help is "PURPOSE: a (default), b or c". `take` gets the text as it was typed, and must check it.
Option listed_option(Text name, Text value, Text purpose, const std::vector<std::string>& choices,
                     Text default_choice, const std::function<void(Text)>& take);

// The same, but it refuses other values, and `take` gets the choice in lower case.
Option choice_option(Text name, Text value, Text purpose, const std::vector<std::string>& choices,
                     Text default_choice, const std::function<void(Text)>& take);

// Its choices are the names of `Enum`.
template <class Enum>
Option enum_option(Text name, Text value, Text purpose, auto& target,
                   std::optional<Enum> default_choice = {}) {
  const auto& all = Names<Enum>::all;
  return listed_option(name, value, purpose, {all.begin(), all.end()},
                       default_choice ? name_of(*default_choice) : "",
                       [&target](Text text) { target = parse_name<Enum>(text); });
}

}  // namespace spikehelm::cli
