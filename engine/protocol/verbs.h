// The schema of the steering commands. Parsing, help, completion and the window's forms all come from it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace spikehelm {

class Command;

struct Argument {
  enum class Type {
    keyword,  // the argument's name itself, as `off`
    choice,
    number,
    whole_number,
    target,       // an area, a population, `all` or a pattern, as targets.h finds them
    source,       // the same, and spike sources count too
    assignments,  // the rest of the words, each as PARAM=VALUE
    command,      // the rest of the words, from the first that has no =
    population,   // a population of the model, or a node population of its SONATA files
    name,         // any other word, which the engine checks
  };

  std::string name;
  Type type = Type::keyword;
  std::string placeholder;  // what stands for the value in a usage line; for a choice, what messages call it
  double low = 0, high = 0;
  std::vector<std::string> choices;
  bool keyed = false;  // it is written as name=value, in any order after the other arguments
  bool optional = false;
  std::string default_value;
};

// One way to write a verb.
using Form = std::vector<Argument>;

struct Verb {
  std::string name, summary;
  std::vector<Form> forms = {Form()};
  std::vector<std::string> outcome;         // the keys that it may add to its outcome, beside "note"
  void (*check)(const Command&) = nullptr;  // throws InputError if the arguments do not go together

  // Such as "step MS", for each form.
  std::vector<std::string> usage() const;

  const Argument& argument(std::string_view argument_name) const;
};

const std::vector<Verb>& verbs();

// Ignores letter case. Throws InputError with a suggestion.
const Verb& find_verb(std::string_view name);

}  // namespace spikehelm
