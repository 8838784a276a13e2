#include "engine/output/checkpoint/checkpoint_writer.h"

#include "engine/base/arithmetic.h"
#include "engine/base/text.h"

namespace spikehelm {
namespace {

namespace fs = std::filesystem;
using results::encode_fields;
using results::encode_section;

// No two ranks write to one page, as NFS clients could overwrite each other's part of it.
constexpr uint64_t kPageBytes = 4096;

// `fill` runs on all ranks, and gets the open file on those that see the folder.
void write_and_rename(const FolderAccess& access, const fs::path& run_folder, Step step,
                      const auto& fill) try {
  const fs::path partial = run_folder / partial_checkpoint_name();
  on_root(access.world(), [&] {
    std::error_code error;
    if (fs::create_directory(partial.parent_path(), error)) sync_to_disk(run_folder);
    if (error) fail("{}: cannot be made: {}", partial.parent_path().string(), to_lower(error.message()));
    AppendFile(partial).close();
  });
  std::optional<AppendFile> file;
  access.on_direct_ranks([&](const Communicator&) { file.emplace(partial, AppendFile::Existing{}); });
  fill(file);
  access.on_direct_ranks([&](const Communicator&) {
    file->sync();
    file->close();
  });
  on_root(access.world(), [&] { rename_on_disk(partial, run_folder / checkpoint_name(step)); });
} catch (const SharedFailure&) {
  std::error_code ignored;
  if (access.world().is_root()) fs::remove(run_folder / partial_checkpoint_name(), ignored);
  throw;
}

}  // namespace

// The tiles are encoded twice, first only for their sizes, so that a rank that is short of memory holds one
// at a time.
void write_checkpoint(const FolderAccess& access, const fs::path& run_folder, Simulation& simulation,
                      const SavedRun& run, const SavedPast& past) {
  const Communicator& world = access.world();
  const Placement& owners = simulation.plan().placement;
  const auto section_of = [](const TileSnapshot& tile) {
    return encode_section(encode_fields(tile), kSectionsBeforeTiles + tile.tile);
  };
  std::vector<uint64_t> sizes(owners.size());
  FolderAccess::Bytes for_proxy;
  on_every_rank(world, [&] {
    simulation.save_tiles([&](const TileSnapshot& tile) {
      sizes[tile.tile] = results::kSectionHeaderBytes + encode_fields(tile).size();
      if (!access.is_direct()) std::ranges::copy(section_of(tile), std::back_inserter(for_proxy));
    });
  });
  world.add_up(sizes);

  TileIndex index{{0}, world.size() > 1 ? kPageBytes : 1};
  for (size_t tile = 0; tile < sizes.size(); ++tile) {
    const bool owner_changes = tile + 1 < sizes.size() && owners[tile + 1] != owners[tile];
    index.offsets.push_back(round_up(index.offsets.back() + sizes[tile], owner_changes ? kPageBytes : 1));
  }
  std::string head;
  if (world.is_root()) {
    head = format_line(kCheckpointKind, kCheckpointFormat) + encode_section(encode_fields(run), 0) +
           encode_section(encode_fields(past), 1);
    head += encode_section(encode_fields(index), 2);
  }
  const uint64_t start = round_up(world.sum(head.size()), index.alignment);

  write_and_rename(access, run_folder, run.step, [&](std::optional<AppendFile>& file) {
    access.on_direct_ranks([&](const Communicator&) {
      file->write_at(0, head);
      simulation.save_tiles([&](const TileSnapshot& tile) {
        file->write_at(start + index.offsets[tile.tile], section_of(tile));
      });
    });
    access.ask_proxy(for_proxy, [&](uint32_t rank, const FolderAccess::Bytes& sections) {
      const char* next = sections.data();
      for (const uint32_t tile : tiles_owned(owners, rank))
        file->write_at(start + index.offsets[tile], {std::exchange(next, next + sizes[tile]), sizes[tile]});
      return FolderAccess::Bytes();
    });
  });
}

void copy_checkpoint(const FolderAccess& access, const fs::path& run_folder, const fs::path& source,
                     Step step, std::optional<results::Worker> worker) {
  constexpr uint64_t kPieceBytes = 256 * kPageBytes;
  write_and_rename(access, run_folder, step, [&](std::optional<AppendFile>& file) {
    on_every_rank(access.world(), [&] {
      if (!worker) return;
      std::ifstream stream(source, std::ios::binary);
      const uint64_t size = fs::file_size(source);
      for (uint64_t at = worker->index * kPieceBytes; at < size; at += worker->count * kPieceBytes) {
        std::string piece(std::min(kPieceBytes, size - at), '\0');
        if (!stream.seekg(static_cast<std::streamoff>(at)).read(piece.data(), std::ssize(piece)))
          fail("{}: cannot be read", source.string());
        file->write_at(at, piece);
      }
    });
  });
}

}  // namespace spikehelm
