#include "catalyst/wire/registry.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <sstream>

#include "catalyst/wire/protocol.h"
#include "engine/base/error.h"
#include "engine/base/files.h"

namespace spikehelm {
namespace {

namespace fs = std::filesystem;

// After it come a line of numbers, the model's name, a zero byte and the path, which may hold any other byte.
constexpr std::string_view kHeader = "spikehelm engine 1\n";
constexpr std::string_view kExtension = ".engine";
constexpr uint64_t kMaxEntryBytes = 8192;
constexpr size_t kMaxModelBytes = 200;

fs::path private_folder() {
  fs::path folder = registry_folder();
  struct stat status {};
  if ((mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) || lstat(folder.c_str(), &status) != 0)
    fail("{}: cannot be made: {}", folder.string(), std::strerror(errno));
  if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || (status.st_mode & 077) != 0) {
    fail("{}: this must be a folder of your own with mode 0700; SPIKEHELM_REGISTRY can name another",
         folder.string());
  }
  return folder;
}

std::optional<ListedEngine> read_entry(const fs::path& entry) try {
  const std::string text = read_file(entry, kMaxEntryBytes);
  if (!text.starts_with(kHeader)) return std::nullopt;
  std::istringstream fields(text.substr(kHeader.size()));
  ListedEngine engine;
  std::string path;
  fields >> engine.neurons >> engine.ranks >> engine.started;
  std::getline(std::getline(fields.ignore(), engine.model, '\0'), path, '\0');
  engine.connection_file = path;
  return fs::exists(path) ? std::optional(engine) : std::nullopt;
} catch (const std::runtime_error&) {
  return std::nullopt;  // its relay has just ended
}

}  // namespace

fs::path registry_folder() {
  const char* chosen = std::getenv("SPIKEHELM_REGISTRY");
  return chosen != nullptr && *chosen != 0 ? chosen : fmt::format("/tmp/spikehelm-engines-{}", geteuid());
}

Registration::Registration(const ListedEngine& engine) {
  // It gets its listed name only once it is locked, so that nobody takes it for stale.
  const fs::path draft = private_folder() / fmt::format("{}-{}", getpid(), make_token().substr(0, 8));
  const std::string model = engine.model.substr(0, std::min(kMaxModelBytes, engine.model.find('\0')));
  write_file(draft,
             fmt::format("{}{} {} {}\n{}{}{}", kHeader, engine.neurons, engine.ranks, engine.started, model,
                         '\0', fs::absolute(engine.connection_file).lexically_normal().string()),
             0600);
  entry_ = draft.string().append(kExtension);
  lock_ = Descriptor(open(draft.c_str(), O_RDWR | O_CLOEXEC));
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 || rename(draft.c_str(), entry_.c_str()) != 0) {
    const int error = errno;
    unlink(draft.c_str());
    fail("{}: cannot be locked: {}", entry_.string(), std::strerror(error));
  }
}

Registration::~Registration() { unlink(entry_.c_str()); }

std::vector<ListedEngine> list_engines() {
  std::vector<ListedEngine> engines;
  for (const fs::path& entry : std::vector<fs::path>(fs::directory_iterator(private_folder()), {})) {
    if (entry.extension() != kExtension) continue;
    const Descriptor file(open(entry.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
    if (!file) continue;
    if (flock(file.get(), LOCK_SH | LOCK_NB) == 0) {
      unlink(entry.c_str());
    } else if (std::optional<ListedEngine> engine = read_entry(entry)) {
      engines.push_back(std::move(*engine));
    }
  }
  std::ranges::sort(engines, [](const ListedEngine& a, const ListedEngine& b) {
    return std::tie(b.started, a.connection_file) < std::tie(a.started, b.connection_file);
  });
  return engines;
}

}  // namespace spikehelm
