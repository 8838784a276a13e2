#include "catalyst/live/tables.h"

#include <vtkDataSetAttributes.h>
#include <vtkDoubleArray.h>
#include <vtkStringArray.h>
#include <vtkTable.h>
#include <vtkUnsignedLongLongArray.h>

#include <algorithm>

namespace spikehelm {
namespace {

template <class Array, class Cell>
vtkSmartPointer<vtkAbstractArray> filled(const std::vector<Cell>& cells) {
  auto array = vtkSmartPointer<Array>::New();
  array->SetNumberOfValues(static_cast<vtkIdType>(cells.size()));
  if (!cells.empty()) std::copy(cells.begin(), cells.end(), array->GetPointer(0));
  return array;
}

template <class Cell, class Array>
void add_if_of_type(Columns& columns, vtkAbstractArray* any) {
  if (Array* array = Array::SafeDownCast(any)) {
    const auto* first = array->GetPointer(0);
    columns[array->GetName()] = std::vector<Cell>(first, first + array->GetNumberOfValues());
  }
}

void add_arrays(Columns& columns, vtkFieldData& arrays) {
  for (int i = 0; i < arrays.GetNumberOfArrays(); ++i) {
    vtkAbstractArray* array = arrays.GetAbstractArray(i);
    if (array == nullptr || array->GetName() == nullptr) continue;
    add_if_of_type<uint64_t, vtkUnsignedLongLongArray>(columns, array);
    add_if_of_type<double, vtkDoubleArray>(columns, array);
    add_if_of_type<std::string, vtkStringArray>(columns, array);
  }
}

}  // namespace

vtkSmartPointer<vtkAbstractArray> to_array(const std::string& name, const Column& column) {
  vtkSmartPointer<vtkAbstractArray> array;
  if (const auto* counts = std::get_if<std::vector<uint64_t>>(&column)) {
    array = filled<vtkUnsignedLongLongArray>(*counts);
  } else if (const auto* reals = std::get_if<std::vector<double>>(&column)) {
    array = filled<vtkDoubleArray>(*reals);
  } else {
    array = filled<vtkStringArray>(std::get<std::vector<std::string>>(column));
  }
  array->SetName(name.c_str());
  return array;
}

vtkSmartPointer<vtkTable> to_table(const Columns& columns) {
  auto table = vtkSmartPointer<vtkTable>::New();
  for (const auto& [name, column] : columns) {
    const auto array = to_array(name, column);
    if (array->GetNumberOfValues() == 1) table->AddColumn(array);
    if (array->GetNumberOfValues() > 1) table->GetFieldData()->AddArray(array);
  }
  return table;
}

Columns from_table(vtkTable& table) {
  Columns columns;
  add_arrays(columns, *table.GetRowData());
  add_arrays(columns, *table.GetFieldData());
  return columns;
}

std::map<std::string, vtkSmartPointer<vtkTable>> to_row_tables(const std::string& name,
                                                               const Columns& columns) {
  std::map<std::string, vtkSmartPointer<vtkTable>> tables;
  Columns plain;
  for (const auto& [path, column] : columns) {
    const size_t dot = path.find('.');
    if (dot == std::string::npos) {
      plain.emplace(path, column);
      continue;
    }
    auto& table = tables[name + "_" + path.substr(0, dot)];
    if (!table) table = vtkSmartPointer<vtkTable>::New();
    table->AddColumn(to_array(path.substr(dot + 1), column));
  }
  tables[name] = to_table(plain);
  return tables;
}

}  // namespace spikehelm
