#include "app/python/document.h"

#include <nanobind/stl/string.h>

#include "app/python/arrays.h"

namespace spikehelm::python {
namespace {

using Kind = TomlValue::Kind;

constexpr int kDeepest = 16;              // which also ends a list that holds itself
constexpr size_t kLongestPlainList = 64;  // a parameter that is a list for each neuron has fewer entries

std::string text_of(nb::handle object) {
  return nb::bytes(nb::str(object).attr("encode")("utf-8", "replace")).c_str();
}

std::string name_in(nb::handle section, const char* key) {
  return in_quotes(nb::isinstance<nb::dict>(section) ? text_of(section.attr("get")(key, "")) : "");
}

// A tree of values takes over 100 bytes a number, so the lists that can be very long stay in one piece.
bool take_array(nb::handle object, const TomlValue& parent, TomlValue& value) {
  nb::ndarray<const double, nb::c_contig, nb::device::cpu> array;
  if (!nb::ndarray_check(object) || !nb::try_cast(object, array)) return false;
  const bool is_by_neuron = parent.key == "params" && array.ndim() == 1 && array.size() > kLongestPlainList;
  const bool is_spikes = value.key == "spikes" && array.ndim() == 2 && array.shape(1) == 2;
  if (!is_by_neuron && !is_spikes) return false;
  value.kind = Kind::array;
  value.array = std::vector(array.data(), array.data() + array.size());
  return true;
}

void fill(TomlValue& value, nb::handle object, const TomlValue& parent, int depth);

void add_item(TomlValue& parent, std::string key, nb::handle object, int depth) {
  TomlValue item{Kind::table, 0, parent.file, std::move(key)};
  if (depth == 1 && item.key == "population") {
    item.file = std::make_shared<const std::string>("population " + name_in(object, "name"));
  } else if (depth == 1 && item.key == "projection") {
    item.file = std::make_shared<const std::string>(
        fmt::format("projection {} from {} to {}", parent.items.size() + 1, name_in(object, "source"),
                    name_in(object, "target")));
  }
  fill(item, object, parent, depth + 1);
  parent.items.push_back(std::move(item));
}

void fill(TomlValue& value, nb::handle object, const TomlValue& parent, int depth) {
  if (depth > kDeepest) value.refuse("{} is nested more than {} deep", in_quotes(value.key), kDeepest);
  if (nb::isinstance<nb::dict>(object)) {
    for (const auto [key, item] : nb::borrow<nb::dict>(object)) {
      if (!item.is_none()) add_item(value, text_of(key), item, depth);
    }
  } else if (nb::isinstance<nb::str>(object) || nb::hasattr(object, "__fspath__")) {
    value.kind = Kind::text;
    value.characters = text_of(object);
  } else if (nb::isinstance<nb::bool_>(object)) {
    value.kind = Kind::boolean;
    value.amount = nb::cast<bool>(object) ? 1 : 0;
  } else if (nb::isinstance<nb::int_>(object)) {
    value.kind = Kind::integer;
    value.characters = text_of(object);
    value.amount = std::strtod(value.characters.c_str(), nullptr);
  } else if (nb::isinstance<nb::float_>(object)) {
    value.kind = Kind::real;
    value.amount = nb::cast<double>(object);
  } else if (nb::isinstance<SharedSynapses>(object)) {
    value.kind = Kind::array;
    value.array = nb::cast<const SharedSynapses&>(object).list;
  } else if (nb::isinstance<nb::list>(object) || nb::isinstance<nb::tuple>(object) ||
             PyRange_Check(object.ptr())) {
    value.kind = Kind::list;
    for (const nb::handle item : object) add_item(value, value.key, item, depth);
  } else if (nb::hasattr(object, "units")) {
    value.refuse("{} has a unit of its own; give plain numbers, in ms, mV, pA, pF and nS",
                 in_quotes(value.key));
  } else if (nb::hasattr(object, "tolist")) {
    if (!take_array(object, parent, value)) fill(value, object.attr("tolist")(), parent, depth + 1);
  } else {
    value.refuse("{} is a {}, and must be a number, text, a list, an array or a dict", in_quotes(value.key),
                 nb::inst_name(object).c_str());
  }
}

}  // namespace

TomlValue to_document(const nb::dict& model) {
  TomlValue root{Kind::table, 0, std::make_shared<const std::string>("model"), "model"};
  fill(root, model, root, 0);
  return root;
}

}  // namespace spikehelm::python
