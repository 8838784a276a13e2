// Any type with a fields() list as named columns: the form that bytes and VTK tables are both made from.
//
// A scalar member is a column of one value, and a vector of numbers is a column. A vector of structs
// `ranks` gives one column for each member, as in "ranks.update_s". Readers ignore columns that they do not
// know and keep the default for those that are missing, which is what lets the types grow.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

namespace spikehelm {

using Column = std::variant<std::vector<uint64_t>, std::vector<double>, std::vector<std::string>>;
using Columns = std::map<std::string, Column, std::less<>>;

std::string encode_columns(const Columns& columns);
Columns decode_columns(std::string_view bytes);  // throws InputError if they are damaged

namespace detail {

template <class T>
using Cell = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;

template <class T>
concept Scalar = std::is_arithmetic_v<T> || std::is_same_v<T, std::string>;

template <class T>
std::vector<Cell<T>>& cells_to_write(Columns& columns, const std::string& name) {
  return std::get<std::vector<Cell<T>>>(columns.try_emplace(name, std::vector<Cell<T>>()).first->second);
}

template <class T>
const std::vector<Cell<T>>& cells_to_read(const Columns& columns, const std::string& name) {
  static const std::vector<Cell<T>> kNone;
  const auto found = columns.find(name);
  const auto* cells = found == columns.end() ? nullptr : std::get_if<std::vector<Cell<T>>>(&found->second);
  return cells != nullptr ? *cells : kNone;
}

template <Scalar T>
void put(Columns& columns, const std::string& name, const T& value) {
  cells_to_write<T>(columns, name).push_back(value);
}

template <class T>
void put(Columns& columns, const std::string& name, const std::vector<T>& values) {
  if constexpr (Scalar<T>) {
    cells_to_write<T>(columns, name).assign(values.begin(), values.end());
  } else {
    if (values.empty()) return;
    std::vector<void*> firsts;  // the first cell of each column, looked up once
    T::fields(values[0], [&]<class V>(const char* field, const V&) {
      std::vector<Cell<V>>& cells = cells_to_write<V>(columns, name + '.' + field);
      cells.resize(values.size());
      firsts.push_back(cells.data());
    });
    for (size_t row = 0; row < values.size(); ++row) {
      size_t member = 0;
      T::fields(values[row], [&]<class V>(const char*, const V& value) {
        static_cast<Cell<V>*>(firsts[member++])[row] = value;
      });
    }
  }
}

template <Scalar T>
void get(const Columns& columns, const std::string& name, T& value) {
  if (const auto& cells = cells_to_read<T>(columns, name); !cells.empty()) value = static_cast<T>(cells[0]);
}

template <class T>
void get(const Columns& columns, const std::string& name, std::vector<T>& values) {
  if constexpr (Scalar<T>) {
    const auto& cells = cells_to_read<T>(columns, name);
    values.assign(cells.begin(), cells.end());
  } else {
    std::vector<const void*> sources;
    size_t rows = 0;
    const T blank;
    T::fields(blank, [&]<class V>(const char* field, const V&) {
      const auto& cells = cells_to_read<V>(columns, name + '.' + field);
      sources.push_back(&cells);
      rows = std::max(rows, cells.size());
    });
    values.resize(rows);
    for (size_t row = 0; row < rows; ++row) {
      size_t member = 0;
      T::fields(values[row], [&]<class V>(const char*, V& value) {
        const auto& cells = *static_cast<const std::vector<Cell<V>>*>(sources[member++]);
        if (row < cells.size()) value = static_cast<V>(cells[row]);
      });
    }
  }
}

}  // namespace detail

template <class T>
Columns to_columns(const T& value) {
  Columns columns;
  T::fields(value, [&](const char* name, const auto& member) { detail::put(columns, name, member); });
  return columns;
}

template <class T>
T from_columns(const Columns& columns) {
  T value;
  T::fields(value, [&](const char* name, auto& member) { detail::get(columns, name, member); });
  return value;
}

}  // namespace spikehelm
