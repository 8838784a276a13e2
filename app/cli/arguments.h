// Reads a command's options from a table, so that help, errors and suggestions all come from one place.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace spikehelm::cli {

using Words = std::span<const std::string>;

struct Option {
  std::string name;   // "--seed", or "MODEL" for a required word with no name
  std::string value;  // what the help calls its value; empty for a flag or such a word
  std::string help;
  std::function<void(const std::string&)> take;  // may throw InputError, which is given the option's name
  bool repeats = false;
  bool optional = false;  // for a word with no name
};

struct Usage {
  std::string command;  // "run"
  std::string summary;
  std::vector<Option> options;
};

// Returns false if the user asked for help, which it has printed. Throws InputError.
bool parse_arguments(const Usage& usage, Words words);

// Each throws InputError unless the whole text is a number in the range.
double number_from(const std::string& text, double low, double high);
uint64_t whole_number_from(const std::string& text, uint64_t low, uint64_t high);

// Bytes, from text such as "512MiB". Throws InputError.
uint64_t size_from(const std::string& text);

}  // namespace spikehelm::cli
