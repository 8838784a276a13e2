// The control groups that may limit this process.
#pragma once

#include <fmt/core.h>

#include <fstream>
#include <string>
#include <vector>

namespace spikehelm {

struct ControlGroup {
  std::string folder;  // need not exist: a container sees its own group at the top of the mount
  int version = 2;
};

// The process's own groups for a controller such as "cpu" or "memory", and all above them, since a limit may
// be set on any.
inline std::vector<ControlGroup> control_groups(const std::string& controller,
                                                const std::string& membership = "/proc/self/cgroup",
                                                const std::string& root = "/sys/fs/cgroup") {
  std::vector<ControlGroup> groups;
  std::ifstream file(membership);
  for (std::string number, listed, path;
       std::getline(file, number, ':') && std::getline(file, listed, ':') && std::getline(file, path);) {
    // Version 1 may mount several controllers together, as in "cpu,cpuacct", with a link for each.
    if (!listed.empty() && (',' + listed + ',').find(',' + controller + ',') == std::string::npos) continue;
    const std::string mount = listed.empty() ? root : fmt::format("{}/{}", root, controller);
    if (path == "/") path.clear();
    for (;; path.erase(path.rfind('/'))) {
      groups.push_back({mount + path, listed.empty() ? 2 : 1});
      if (path.find('/') == std::string::npos) break;
    }
  }
  return groups;
}

}  // namespace spikehelm
