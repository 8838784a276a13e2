#include "app/watch/places.h"

#include <cxxabi.h>
#include <elfutils/libdwfl.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace spikehelm::watch {
namespace {

namespace fs = std::filesystem;

// The usual search for separate debugging files may ask servers, and block.
int find_no_other_file(Dwfl_Module*, void**, const char*, Dwarf_Addr, const char*, const char*, GElf_Word,
                       char**) {
  return -1;
}

constexpr Dwfl_Callbacks kCallbacks{.find_debuginfo = find_no_other_file};

std::string function_name(const char* symbol) {
  const std::unique_ptr<char, decltype(&std::free)> plain(
      abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free);
  std::string name = plain && symbol[0] == '_' ? plain.get() : symbol;
  int depth = 0;
  for (size_t i = name.rfind(')'); i != std::string::npos && i > 0; --i) {
    depth += name[i] == ')' ? 1 : name[i] == '(' ? -1 : 0;
    if (depth == 0) return name.substr(0, i);
  }
  return name;
}

}  // namespace

Places::File Places::open(const std::string& path) {
  if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return {};
  File file{{dwfl_begin(&kCallbacks), dwfl_end}};
  file.module = dwfl_report_elf(file.session.get(), path.c_str(), path.c_str(), -1, 0, true);
  dwfl_report_end(file.session.get(), nullptr, nullptr);
  // The library's own search reads every symbol for each address, which takes a millisecond in LAMMPS.
  for (int i = 0, count = dwfl_module_getsymtab(file.module); i < count; ++i) {
    GElf_Sym symbol{};
    GElf_Addr address = 0;
    const char* const name =
        dwfl_module_getsym_info(file.module, i, &symbol, &address, nullptr, nullptr, nullptr);
    if (name != nullptr && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0)
      file.functions.push_back({address, address + symbol.st_size, name});
  }
  return file;
}

std::string Places::name(const std::string& path, uint64_t offset) {
  if (path.empty()) return {};
  if (!files_.contains(path)) files_[path] = open(path);
  File& file = files_[path];
  std::string& name = file.names[offset];
  if (!name.empty()) return name;

  name = fmt::format("{}+{:#x}", fs::path(path).filename().string(), offset);
  if (file.module == nullptr) return name;
  int line = 0;
  if (const char* source =
          dwfl_lineinfo(dwfl_module_getsrc(file.module, offset), nullptr, &line, nullptr, nullptr, nullptr))
    name = fmt::format("{}:{}", fs::path(source).filename().string(), line);
  const auto function = std::ranges::find_if(
      file.functions, [&](const Function& each) { return each.begin <= offset && offset < each.end; });
  if (function != file.functions.end()) name = fmt::format("{} ({})", function_name(function->symbol), name);
  return name;
}

}  // namespace spikehelm::watch
