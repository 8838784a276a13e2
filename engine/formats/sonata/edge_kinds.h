// Finds what the edges of one projection share: their synapse model, its parameters, and their receptor port.
#pragma once

#include "engine/formats/sonata/reading.h"

namespace spikehelm::sonata {

// An edge's dynamics_params file, as read for its synapse model.
struct SynapseFile {
  std::string path;
  std::optional<double> weight, delay;
  EdgeKind kind;
  std::map<uint32_t, uint32_t> places;  // in Reading::edge_kinds, by receptor
};

class EdgeKinds {
 public:
  EdgeKinds(Reading& reading, Elements& edges);

  // Whether all edges are sure to be of the first kind, or else refused, without a look at each.
  bool are_plain() const;

  // Reads the attributes of the edges that are selected now. The functions below count these edges from 0.
  void load();
  SynapseFile& file_of(size_t edge);

  // The place in Reading::edge_kinds.
  uint32_t kind_of(size_t edge, SynapseFile& file, const dynamics::NeuronModel& target);

  bool lacked_model() const { return lacked_model_; }

 private:
  struct OfModel {
    std::map<std::string, SynapseFile, std::less<>> files;
    std::vector<Attribute> misplaced;  // those of the selected edges that have a parameter's name
    bool loaded = false;
  };

  const dynamics::SynapseModel* model_of(size_t edge);
  void check_attributes(size_t edge, const dynamics::SynapseModel& model, OfModel& known);
  uint32_t receptor_of(size_t edge, const SynapseFile& file, const dynamics::NeuronModel& target) const;

  Reading& reading_;
  Elements& edges_;
  Attribute model_, file_name_, receptor_, own_receptor_;
  std::map<const dynamics::SynapseModel*, OfModel> by_model_;
  std::string last_template_;
  const dynamics::SynapseModel* last_model_ = nullptr;
  bool lacked_model_ = false;
};

}  // namespace spikehelm::sonata
