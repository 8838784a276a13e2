#include "engine/output/trace/otf2_archive.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/base/run_files.h"
#include "engine/base/text.h"

namespace spikehelm::trace {
namespace {

namespace fs = std::filesystem;

// Readers open the anchor file, traces.otf2. It is renamed last, so an archive that has one is complete.
constexpr std::array kParts = {"traces", "traces.def", "traces.marker", "traces.otf2"};
constexpr size_t kLongestText = 1 << 16;

OTF2_FlushType always_flush(void*, OTF2_FileType, OTF2_LocationRef, void*, bool) { return OTF2_FLUSH; }

// By default the library keeps up to 128 MiB for each writer. Denied a second chunk, it flushes the first.
void* allocate_one_chunk(void*, OTF2_FileType, OTF2_LocationRef, void** chunk, uint64_t bytes) {
  return *chunk != nullptr ? nullptr : *chunk = std::malloc(bytes);
}

void free_chunk(void*, OTF2_FileType, OTF2_LocationRef, void** chunk, bool) {
  std::free(std::exchange(*chunk, nullptr));
}

// The library would print its errors, and does not return all of them.
OTF2_ErrorCode keep_first_error(void* first_error, const char*, uint64_t, const char*, OTF2_ErrorCode code,
                                const char*, va_list) {
  OTF2_ErrorCode& first = *static_cast<OTF2_ErrorCode*>(first_error);
  if (first == OTF2_SUCCESS && code > OTF2_SUCCESS) first = code;
  return code;
}

constexpr OTF2_FlushCallbacks kFlushing = {always_flush, nullptr};
constexpr OTF2_MemoryCallbacks kMemory = {allocate_one_chunk, free_chunk};

void check_destination(const fs::path& folder, bool force) {
  refuse_run_file(folder);
  std::error_code ignored;
  const fs::path anchor = folder / kParts.back();
  if (fs::exists(anchor, ignored)) {
    if (!force) refuse("{}: this file exists; add --force to replace it", anchor.string());
    return;
  }
  for (const char* part : kParts) {
    if (fs::exists(folder / part, ignored))
      refuse("{}: this exists and is no part of an archive; choose another --out", (folder / part).string());
  }
}

}  // namespace

std::string otf2_text(std::string_view text) {
  std::string fitted(text.substr(0, kLongestText));
  std::ranges::replace(fitted, '\0', ' ');
  return fitted;
}

Otf2Archive::Otf2Archive(fs::path folder, bool force, uint32_t ranks)
    : folder_(std::move(folder)), partial_(folder_ / fmt::format("spikehelm-{}.partial", getpid())) {
  check_destination(folder_, force);
  std::error_code error;
  folder_is_new_ = fs::create_directories(folder_, error);
  if (error) refuse("{}: cannot be made a folder: {}", folder_.string(), to_lower(error.message()));
  fs::create_directory(partial_, error);
  if (error) refuse("{}: cannot be written: {}", folder_.string(), to_lower(error.message()));
  try {
    open(ranks);
  } catch (...) {
    discard();
    throw;
  }
}

Otf2Archive::~Otf2Archive() { discard(); }

void Otf2Archive::open(uint32_t ranks) {
  OTF2_Error_RegisterCallback(keep_first_error, &first_error_);
  // The list of all ranks is one record, and must fit into a chunk.
  const uint64_t definition_chunk = std::max<uint64_t>(OTF2_CHUNK_SIZE_MIN, uint64_t{16} * ranks);
  archive_ =
      checked(OTF2_Archive_Open(partial_.c_str(), kParts.front(), OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                                definition_chunk, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE));
  check(OTF2_Archive_SetFlushCallbacks(archive_, &kFlushing, nullptr));
  check(OTF2_Archive_SetMemoryCallbacks(archive_, &kMemory, nullptr));
  check(OTF2_Archive_SetSerialCollectiveCallbacks(archive_));
  check(OTF2_Archive_OpenEvtFiles(archive_));
  check(OTF2_Archive_OpenDefFiles(archive_));
  definitions_ = checked(OTF2_Archive_GetGlobalDefWriter(archive_));
}

void Otf2Archive::discard() noexcept {
  // After a failed write the library has freed buffers that closing would use.
  if (archive_ != nullptr && first_error_ == OTF2_SUCCESS) OTF2_Archive_Close(archive_);
  OTF2_Error_RegisterCallback(nullptr, nullptr);
  std::error_code ignored;
  fs::remove_all(partial_, ignored);
  if (folder_is_new_) fs::remove(folder_, ignored);  // only if it is empty
}

OTF2_StringRef Otf2Archive::define(std::string_view text) {
  check(OTF2_GlobalDefWriter_WriteString(definitions_, strings_, otf2_text(text).c_str()));
  return strings_++;
}

void Otf2Archive::check(OTF2_ErrorCode code) const {
  const OTF2_ErrorCode cause = first_error_ != OTF2_SUCCESS ? first_error_ : code;
  if (cause != OTF2_SUCCESS)
    fail("{}: cannot be written: {}", folder_.string(), OTF2_Error_GetDescription(cause));
}

void Otf2Archive::commit() {
  check(OTF2_Archive_CloseEvtFiles(archive_));
  check(OTF2_Archive_CloseDefFiles(archive_));
  check(OTF2_Archive_Close(std::exchange(archive_, nullptr)));
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(partial_))
    sync_to_disk(entry.path());
  fs::remove(folder_ / kParts.back());
  for (const char* part : kParts) {
    fs::remove_all(folder_ / part);
    rename_on_disk(partial_ / part, folder_ / part);
  }
}

}  // namespace spikehelm::trace
