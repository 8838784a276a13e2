#include "app/tap/library.h"

#include <dlfcn.h>
#include <link.h>

#include <string>
#include <vector>

namespace spikehelm::tap {

void* find_next(const char* name) {
  if (void* found = dlsym(RTLD_NEXT, name)) return found;

  // Python loads MPI privately, where RTLD_NEXT does not look.
  std::vector<std::string> loaded;
  dl_iterate_phdr(
      [](dl_phdr_info* module, size_t, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(module->dlpi_name);
        return 0;
      },
      &loaded);
  void* const ours = dlsym(RTLD_DEFAULT, name);
  for (const std::string& path : loaded) {
    void* const module = path.empty() ? nullptr : dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (module == nullptr) continue;
    if (void* found = dlsym(module, name); found != nullptr && found != ours) return found;
    dlclose(module);
  }
  return nullptr;
}

}  // namespace spikehelm::tap
