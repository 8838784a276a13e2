// What the engine needs: cores and memory, MPI, and perhaps a GPU.
#include "app/cli/doctor/capture.h"
#include "app/cli/doctor/findings.h"
#include "engine/base/files.h"
#include "engine/base/memory.h"
#include "engine/comm/host.h"
#include "engine/comm/job.h"
#include "engine/network/kernels.h"

namespace spikehelm::cli {
namespace {

constexpr bool kBuiltWithCuda = SPIKEHELM_BUILT_WITH_CUDA;

std::string mpi_library() {
  std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(text.data(), &length);  // allowed before MPI_Init
  text.resize(std::min(text.find_first_of(",\n"), text.find('\0')));
  std::ranges::replace(text, '\t', ' ');
  return text;
}

}  // namespace

Finding check_machine(double /*seconds*/, Facts& facts) {
  const uint64_t cores = count_cores(), memory = available_bytes();
  const std::string simd = kernel::select_kernels().name;
  facts["cores"] = cores;
  facts["simd"] = simd;
  facts["free_bytes"] = memory;
  return {Health::ok, fmt::format("{} core{}, {} kernels, {} of memory free", cores, cores == 1 ? "" : "s",
                                  simd, format_bytes(memory))};
}

Finding check_mpi(double seconds, Facts& facts) {
  const std::string library = mpi_library();
  const std::string cost = "Runs have one rank. The demo and the lessons do not start.";
  const std::optional<std::filesystem::path> mpirun = find_on_path("mpirun");
  facts["library"] = library;
  facts["mpirun"] = mpirun ? mpirun->string() : "";
  if (inside_mpi_job())
    return {Health::ok, library + "; this is a rank of a job, so no other ranks were started"};
  if (!mpirun) {
    return {Health::broken, library + ", but there is no mpirun on the PATH", cost,
            "apt install openmpi-bin, or load the module of that MPI."};
  }
  const Captured job = capture(
      {this_program(), "collective", "allreduce", "--algorithm", "ring", "--ranks", "2", "--json"}, seconds);
  const bool worked = job.failure.empty() && job.out.find("\"matches_mpi\": true") != std::string::npos;
  facts["two_ranks_work"] = worked;
  if (worked)
    return {Health::ok, fmt::format("{}; {} started two ranks, and they talked", library, mpirun->string())};
  return {
      Health::broken,
      fmt::format("{}, but a job of two ranks from {} {}", library, mpirun->string(),
                  job.failure.empty() ? "gave no right answer" : job.explanation()),
      cost,
      "Put the mpirun of that same MPI first on the PATH. 'spikehelm ping-pong' shows its whole message."};
}

Finding check_gpu(double seconds, Facts& facts) {
  const Captured report = run_self_check("spikehelm", seconds);
  const std::string driver = report.value("driver"), seen = report.value("seen");
  const std::vector<std::string> devices = report.values("device");
  const std::string cost = "Networks run on the CPU, with the same spikes.";
  facts["built_with_cuda"] = kBuiltWithCuda;
  facts["driver_cuda_version"] = driver;
  facts["devices"] = devices;
  if (!report.failure.empty()) {
    return {Health::broken, "the search for GPUs " + report.explanation(),
            "A run may fail in the same way, unless it has --backend cpu.",
            "Check the driver with nvidia-smi."};
  }
  if (!devices.empty())
    return {Health::ok, fmt::format("{}; the driver is for CUDA {}", join(devices), driver)};
  const std::string of_driver =
      driver.empty() ? "there is no NVIDIA driver"
                     : fmt::format("the driver, for CUDA {}, sees {} GPU{}", driver,
                                   seen.empty() ? "no" : seen, seen.empty() || seen == "1" ? "" : "s");
  if (!kBuiltWithCuda) {
    return {Health::missing, "this build has no CUDA, and " + of_driver, cost,
            "Build with the CUDA toolkit's nvcc on the PATH, and run on an NVIDIA GPU."};
  }
  if (seen.empty()) {
    return {Health::missing, "this build has CUDA, but " + of_driver, cost,
            "Use a machine with an NVIDIA GPU and its driver. On a cluster, ask for one in the job."};
  }
  return {Health::broken,
          fmt::format("{}, which this build cannot use: {}", of_driver, report.value("why_none")), cost,
          "Update the driver, or build with a CUDA toolkit that is no newer than it."};
}

}  // namespace spikehelm::cli
