// Names addresses in a program's files by their symbols and debugging information.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

struct Dwfl;
struct Dwfl_Module;

namespace spikehelm::watch {

class Places {
 public:
  // As in "exchange (halo.c:42)" or "LAMMPS_NS::CommBrick::borders (liblammps.so.0+0x2f1a3c)".
  std::string name(const std::string& path, uint64_t offset);

 private:
  struct Function {
    uint64_t begin, end;
    const char* symbol;
  };
  struct File {
    std::shared_ptr<Dwfl> session;
    Dwfl_Module* module = nullptr;  // null if this machine has no such file
    std::vector<Function> functions;
    std::map<uint64_t, std::string> names;
  };

  static File open(const std::string& path);

  std::map<std::string, File> files_;
};

}  // namespace spikehelm::watch
