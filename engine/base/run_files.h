// The names of the files in a run folder. docs/output.md describes them for users.
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace spikehelm {

constexpr std::string_view kReportFile = "report.json";
constexpr std::string_view kSpikeFile = "spikes.h5";
constexpr std::string_view kVoltageFile = "voltages.h5";
constexpr std::string_view kPositionFile = "positions.bin";
constexpr std::string_view kWeightFile = "weights.bin";
constexpr std::string_view kWeightPartsFolder = "weights.parts";
constexpr std::string_view kRecordingFile = "telemetry.rec";
constexpr std::string_view kCommandLogFile = "commands.log";
constexpr std::string_view kJournalFile = "journal.bin";
constexpr std::string_view kJournalPartsFolder = "journal.parts";
constexpr std::string_view kConnectionFile = "connection.json";
constexpr std::string_view kWatchFile = "watch.json";
constexpr std::string_view kCheckpointFolder = "checkpoints";
constexpr std::string_view kBranchesFolder = "branches";

// Any of these shows that a run has used the folder.
inline constexpr std::array kRunFiles = {
    kReportFile,     kWeightFile,  kWeightPartsFolder,  kSpikeFile,      kVoltageFile, kRecordingFile,
    kCommandLogFile, kJournalFile, kJournalPartsFolder, kConnectionFile, kWatchFile,   kPositionFile};

// The file of a recorded state variable. That of the membrane potential is kVoltageFile.
std::string variable_file(std::string_view variable);

// The other variables whose files are in the folder, in order of name. The files' names end in `suffix`.
std::vector<std::string> list_variable_files(const std::filesystem::path& folder,
                                             std::string_view suffix = "");

// Throws InputError if the path leads to one of the files or checkpoints of any run, or to where it would
// put one. Whatever writes to a path that the user chose asks first.
void refuse_run_file(const std::filesystem::path& path);

}  // namespace spikehelm
