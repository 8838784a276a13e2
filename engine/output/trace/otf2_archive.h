#pragma once

#include <otf2/otf2.h>

#include <filesystem>
#include <string>

namespace spikehelm::trace {

// FOLDER/traces.otf2 and its companions, which get their names only when the archive is whole.
class Otf2Archive {
 public:
  // Throws InputError if the folder cannot be made, or holds an archive and `force` is not set.
  Otf2Archive(std::filesystem::path folder, bool force, uint32_t ranks);
  Otf2Archive(const Otf2Archive&) = delete;
  Otf2Archive& operator=(const Otf2Archive&) = delete;
  ~Otf2Archive();

  OTF2_Archive* handle() const { return archive_; }
  OTF2_GlobalDefWriter* definitions() const { return definitions_; }

  // Each call defines a new string.
  OTF2_StringRef define(std::string_view text);

  // Both throw if this call to the library failed, or an earlier one did.
  void check(OTF2_ErrorCode code) const;
  template <class T>
  T* checked(T* made) const {
    check(made != nullptr ? OTF2_SUCCESS : OTF2_ERROR_INVALID);
    return made;
  }

  void commit();

 private:
  void open(uint32_t ranks);
  void discard() noexcept;

  std::filesystem::path folder_, partial_;
  bool folder_is_new_ = false;
  OTF2_Archive* archive_ = nullptr;
  OTF2_GlobalDefWriter* definitions_ = nullptr;
  OTF2_StringRef strings_ = 0;
  OTF2_ErrorCode first_error_ = OTF2_SUCCESS;
};

// A user's text as a C string that fits into a record.
std::string otf2_text(std::string_view text);

}  // namespace spikehelm::trace
