#include "tests/sonata/circuit.h"

#include <fmt/ranges.h>
#include <hdf5.h>

#include <fstream>

#include "engine/model/parameters.h"
#include "engine/model/synapse_list.h"

namespace spikehelm::test {
namespace {

using Type = Dataset::Type;
using Storage = Dataset::Storage;

// Closes the HDF5 objects that pass through it.
class Opened {
 public:
  hid_t operator()(hid_t id) { return ids_.emplace_back(id); }
  ~Opened() {
    for (; !ids_.empty(); ids_.pop_back()) H5Idec_ref(ids_.back());
  }

 private:
  std::vector<hid_t> ids_;
};

hid_t stored_type(Type type) {
  if (type == Type::compound) {
    const hid_t compound = H5Tcreate(H5T_COMPOUND, 8);
    H5Tinsert(compound, "x", 0, H5T_IEEE_F64LE);
    return compound;
  }
  const std::array types = {H5T_IEEE_F64LE, H5T_IEEE_F32BE, H5T_STD_U64LE, H5T_STD_U32LE,
                            H5T_STD_I8LE,   H5T_C_S1,       H5T_C_S1};
  const hid_t copy = H5Tcopy(types.at(static_cast<size_t>(type)));
  if (type >= Type::text) H5Tset_size(copy, type == Type::text ? H5T_VARIABLE : 32);
  return copy;
}

void write_values(hid_t dataset, hid_t type, Dataset data, size_t count) {
  data.numbers.resize(count);
  data.texts.resize(data.type >= Type::text ? count : 0);
  std::vector<const char*> pointers;
  std::string padded;
  for (std::string& text : data.texts) {
    pointers.push_back(text.c_str());
    padded += (text + std::string(32, '\0')).substr(0, 32);
  }
  const void* values = data.numbers.data();
  if (data.type == Type::text) values = pointers.data();
  if (data.type == Type::fixed_text) values = padded.data();
  H5Dwrite(dataset, data.type >= Type::text ? type : H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT,
           values);
}

void write_dataset(hid_t file, const std::string& path, const Dataset& data) {
  Opened opened;
  const hid_t links = opened(H5Pcreate(H5P_LINK_CREATE)), creation = opened(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_create_intermediate_group(links, 1);
  if (data.storage == Storage::external_link) {
    H5Lcreate_external("other.h5", "/values", file, path.c_str(), links, H5P_DEFAULT);
    return;
  }
  const auto given =
      data.shape.value_or(std::vector<uint64_t>{std::max(data.numbers.size(), data.texts.size())});
  const std::vector<hsize_t> shape(given.begin(), given.end()), chunk(shape.size(), 1);
  const int rank = static_cast<int>(shape.size());
  const hid_t space = opened(H5Screate_simple(rank, shape.data(), nullptr)),
              type = opened(stored_type(data.type));
  if (data.storage == Storage::gzip || data.storage == Storage::unwritten)
    H5Pset_chunk(creation, rank, chunk.data());
  if (data.storage == Storage::gzip) H5Pset_deflate(creation, 1);
  if (data.storage == Storage::external_file) H5Pset_external(creation, "other.bin", 0, H5F_UNLIMITED);
  if (data.storage == Storage::virtual_source) H5Pset_virtual(creation, space, "other.h5", "/values", space);
  const hid_t dataset = opened(H5Dcreate2(file, path.c_str(), type, space, links, creation, H5P_DEFAULT));
  const hssize_t count = H5Sget_simple_extent_npoints(space);
  if (data.storage <= Storage::gzip && count > 0 && count <= 2'000'000)
    write_values(dataset, type, data, count);
  for (const auto& [name, value] : data.attributes) {
    const hid_t text = opened(stored_type(Type::text)), scalar = opened(H5Screate(H5S_SCALAR));
    const char* pointer = value.c_str();
    H5Awrite(opened(H5Acreate2(dataset, name.c_str(), text, scalar, H5P_DEFAULT, H5P_DEFAULT)), text,
             &pointer);
  }
}

}  // namespace

Circuit::Circuit() {
  texts["config.json"] = R"({
  "manifest": {"$BASE": "${configdir}", "$NET": "$BASE/."},
  "run": {"dt": 0.1, "tstop": 100},
  "conditions": {"v_init": -80},
  "components": {"point_neuron_models_dir": "$NET", "synaptic_models_dir": "."},
  "networks": {"nodes": [{"nodes_file": "$NET/network.h5", "node_types_file": "nodes.csv"}],
               "edges": [{"edges_file": "${NET}/network.h5", "edge_types_file": "edges.csv"}]},
  "node_sets_file": "sets.json",
  "inputs": {"drive": {"input_type": "spikes", "module": "sonata", "input_file": "network.h5", "node_set": "lgn"},
             "step": {"input_type": "current_clamp", "module": "IClamp", "node_set": "inhibitory",
                      "amp": 400, "delay": 10, "duration": 50}},
  "reports": {"v": {"module": "membrane_report", "variable_name": "V_m", "cells": "watched"}}})";
  texts["sets.json"] = R"({"inhibitory": {"ei": "i"}, "first": {"population": "v1", "node_id": [0]},
  "watched": ["first", "inhibitory"]})";
  texts["nodes.csv"] =
      "node_type_id model_type model_template dynamics_params ei\n"
      "1 point_neuron nest:iaf_psc_exp e.json e\n"
      "2 point_process nest:iaf_psc_exp i.json i\n"
      "3 virtual NULL NONE e\n";
  texts["edges.csv"] =
      "edge_type_id model_template dynamics_params syn_weight delay\n"
      "7 static_synapse static.json 2.5 1.5\n"
      "8 static_synapse static.json -4 NULL\n";
  texts["e.json"] = R"({"tau_m": 20, "C_m": 200})";
  texts["i.json"] = R"({"tau_m": 5, "C_m": 200})";
  texts["static.json"] = "{}";
  data["nodes/lgn/node_type_id"] = {{3, 3}, Type::u32};
  data["nodes/v1/node_id"] = {{0, 1, 2, 3}, Type::u64};
  data["nodes/v1/node_type_id"] = {{1, 1, 2, 2}, Type::u64};
  data["nodes/v1/node_group_id"] = {{0, 1, 0, 0}, Type::u32};
  data["nodes/v1/node_group_index"] = {{0, 0, 1, 2}, Type::u64};
  data["nodes/v1/0/x"] = {{0.1, 0.2, 0.2}, Type::f32};
  data["nodes/v1/1/dynamics_params/tau_m"] = {{30}};
  data["edges/in/source_node_id"] = {{0, 1, 1}, Type::u64, {{"node_population", "lgn"}}};
  data["edges/in/target_node_id"] = {{0, 1, 3}, Type::u64, {{"node_population", "v1"}}};
  data["edges/in/edge_type_id"] = {{7, 7, 8}, Type::u32};
  data["edges/in/edge_group_id"] = {{0, 1, 1}, Type::u32};
  data["edges/in/edge_group_index"] = {{0, 1, 0}, Type::u32};
  data["edges/in/0/syn_weight"] = {{9}};
  data["edges/in/1/nsyns"] = {{1, 3}, Type::u32};
  data["spikes/lgn/node_ids"] = {{1, 0, 1}, Type::u64};
  data["spikes/lgn/timestamps"] = {{5.01, 2.0004, 0.3}, Type::f64, {{"units", "ms"}}};
}

Circuit& Circuit::edit(const std::string& file, const std::string& from, const std::string& to) {
  std::string& text = texts.at(file);
  text.replace(text.find(from), from.size(), to);
  return *this;
}

std::filesystem::path Circuit::write() const {
  const std::filesystem::path root = folder->path().toStdString();
  for (const auto& [name, text] : texts) {
    if (written->contains(name) && written->at(name) == text) continue;
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name, std::ios::binary) << text;
    (*written)[name] = text;
  }
  {
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    Opened opened;
    const hid_t file =
        opened(H5Fcreate((root / "network.h5").c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    if (file < 0) fail("network.h5 cannot be written; the reader may have left it open");
    for (const auto& [path, dataset] : data) write_dataset(file, path, dataset);
  }
  return root / "config.json";
}

Model Circuit::load(ModelOptions options) const {
  options.model = write();
  return load_model(options);
}

QString describe(const Model& model) {
  std::string text = fmt::format("dt {} for {}\n", model.dt_ms, model.duration_ms.value_or(-1));
  for (const Population& population : model.populations) {
    text += fmt::format("{} {} {}", population.name, population.size, name_of(population.neuron));
    for (const dynamics::Parameter& parameter : population.neuron->parameters) {
      const std::string_view key = parameter.name;
      const NeuronValue value = value_of(population, parameter);
      if (const auto* list = std::get_if<std::vector<double>>(&value)) {
        text += fmt::format(" {}={}", key, fmt::join(*list, ","));
      } else if (key == "C_m") {
        text += fmt::format(" C_m={}", std::get<double>(value));
      }
    }
    for (const InputSpike& spike : population.input_spikes)
      text += fmt::format(" {}@{}", spike.neuron, spike.step);
    for (const Current& current : population.currents) {
      text += fmt::format(" {}pA:{}-{}:{}", current.amplitude_pa, current.start_ms, current.stop_ms,
                          fmt::join(current.neurons, ","));
    }
    text += fmt::format(" V:{}\n", fmt::join(population.recorded_neurons, ","));
  }
  for (const Projection& projection : model.projections) {
    text += fmt::format("{}>{}", projection.source, projection.target);
    projection.listed->for_each([&](const ListedSynapse& synapse) {
      text += fmt::format(" {}>{}:{}:{}", synapse.source, synapse.target, synapse.weight, synapse.delay_ms);
    });
    text += "\n";
  }
  return QString::fromStdString(text);
}

}  // namespace spikehelm::test
