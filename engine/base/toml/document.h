// A TOML file as a tree of values that know their place, so that every refusal names file and line. A program
// can make such a tree too.
#pragma once

#include <any>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "engine/base/file_place.h"
#include "engine/base/names.h"

namespace spikehelm {

struct TomlValue {
  enum class Kind { text, integer, real, boolean, list, table, date, array };

  Kind kind = Kind::table;
  uint32_t line = 1;
  std::shared_ptr<const std::string> file;
  std::string key;  // as written; the items of a list have that of the list
  std::string characters;
  double amount = 0;
  std::vector<TomlValue> items;
  std::any array;  // a program's long list in one piece: its numbers, row after row, or a shared SynapseList

  // A program's values have no line, and `file` names their part of the model.
  std::string place() const { return line > 0 ? file_line(*file, line) : *file; }

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) const {
    spikehelm::refuse("{}: {}", place(), fmt::format(format, std::forward<Args>(args)...));
  }

  // Each refuses a value of another kind.
  double number() const;
  uint64_t whole_number(uint64_t highest) const;
  bool boolean() const;
  const std::string& text() const;  // a bare integer counts as text, since 46 is the name of an area
  std::span<const TomlValue> list() const;
  std::vector<double> numbers() const;  // of a list or an array

  template <class Enum>
  Enum choice() const {
    const std::string& name = text();
    try {
      return parse_name<Enum>(trim(name));
    } catch (const InputError& error) {
      refuse("{}", error.what());
    }
  }

  // For tables. Keys are matched in any letter case.
  void allow_keys(std::span<const std::string> known) const;
  const TomlValue* find(std::string_view name) const;
  const TomlValue& require(std::string_view name) const;
  double number_or(std::string_view name, double otherwise) const;

  // The tables under a key that holds one table or a list of them; none if the key is absent.
  std::span<const TomlValue> tables(std::string_view name) const;
};

// Is told how many more bytes a reader is about to take, and may throw to refuse them.
using AskForMemory = std::function<void(uint64_t bytes)>;

// Both throw InputError, also past the limits in toml_file.cpp. `name` is what a refusal calls the whole.
TomlValue read_toml_file(const std::filesystem::path& path, std::string_view name, const AskForMemory& ask);
TomlValue read_toml_text(std::string text, const std::string& file, std::string_view name,
                         const AskForMemory& ask = {});

}  // namespace spikehelm
