// Gives each edge of a population its weight and delay, as BMTK's PointNet does.
#pragma once

#include "engine/formats/sonata/edge_kinds.h"
#include "engine/model/synapse_list.h"

namespace spikehelm::sonata {

class EdgeValues {
 public:
  EdgeValues(Reading& reading, Elements& edges);

  // Reads the attributes of the edges that are selected now. fill() counts these edges from 0.
  void load();
  // Returns the edge's place in Reading::edge_kinds.
  uint32_t fill(size_t edge, const dynamics::NeuronModel& target, ListedSynapse& synapse);

  // Adds the notes and corrections that the edges so far call for.
  void finish(const std::string& population);

 private:
  // Where the weight or the delay is stated.
  struct ValueSources {
    Attribute attribute, parameter;
    std::string misnamed;  // an unused attribute that may be meant as this one
  };

  std::optional<double> value(const ValueSources& sources, size_t edge, std::optional<double> in_file);
  static std::string place(const ValueSources& sources, size_t edge, std::optional<double> in_file,
                           const SynapseFile& file);
  void check_function(size_t edge) const;

  Reading& reading_;
  Elements& edges_;
  EdgeKinds kinds_;
  Attribute function_, count_, gap_junction_;
  ValueSources weight_, delay_;
  bool lacked_delay_ = false, multiplied_ = false, overrode_parameter_ = false;
};

}  // namespace spikehelm::sonata
