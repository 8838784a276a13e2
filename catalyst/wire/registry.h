// The engines of one user that listen on this machine. Each relay keeps an entry in a folder that only the
// user can enter. An entry names the connection file, and holds no token.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "engine/base/descriptor.h"

namespace spikehelm {

struct ListedEngine {
  std::string model;
  uint64_t neurons = 0;
  uint32_t ranks = 0;
  int64_t started = 0;  // seconds since 1970
  std::filesystem::path connection_file;
};

// $SPIKEHELM_REGISTRY, or else /tmp/spikehelm-engines-UID. Unlike the runtime folder of a login, that is the
// same for every shell and job, and outlasts a logout, as engines do.
std::filesystem::path registry_folder();

// An entry, for as long as this lives. It holds a lock, which the system drops however the process ends.
class Registration {
 public:
  explicit Registration(const ListedEngine& engine);  // throws if the folder is not private
  Registration(const Registration&) = delete;
  Registration& operator=(const Registration&) = delete;
  ~Registration();

 private:
  std::filesystem::path entry_;
  Descriptor lock_;
};

// Newest first. It deletes the entries of dead relays, and opens no socket. Throws as Registration does.
std::vector<ListedEngine> list_engines();

}  // namespace spikehelm
