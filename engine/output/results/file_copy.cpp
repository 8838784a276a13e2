#include "engine/output/results/file_copy.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include <cstring>

#include "engine/base/descriptor.h"
#include "engine/base/error.h"

namespace spikehelm::results {

void join_pieces(std::initializer_list<FilePiece> pieces, const std::filesystem::path& to) {
  const auto require = [&](bool holds) {
    if (!holds) fail("{}: cannot be written: {}", to.string(), std::strerror(errno));
  };
  const Descriptor out(open(to.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644));
  require(static_cast<bool>(out));
  for (const FilePiece& piece : pieces) {
    const Descriptor in(open(piece.path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!in) fail("{}: cannot be read: {}", piece.path.string(), std::strerror(errno));
    for (auto at = static_cast<off_t>(piece.begin); static_cast<uint64_t>(at) < piece.end;) {
      ssize_t copied = copy_file_range(in.get(), &at, out.get(), nullptr, piece.end - at, 0);
      // Some file systems and kernels have only this older call.
      if (copied <= 0) copied = TEMP_FAILURE_RETRY(sendfile(out.get(), in.get(), &at, piece.end - at));
      if (copied == 0) fail("{}: the file is cut short", piece.path.string());
      require(copied > 0);
    }
  }
  require(close(dup(out.get())) == 0);  // a network file system may report a failure only now
}

}  // namespace spikehelm::results
