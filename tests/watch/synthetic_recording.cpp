// Writes the recording of a synthetic program of 1,024 ranks into a folder, to look at.
#include "engine/base/files.h"
#include "engine/protocol/recording.h"
#include "tests/watch/synthetic.h"

int main(int argc, char** argv) try {
  using namespace spikehelm;
  if (argc != 2) throw std::runtime_error("usage: spikehelm-synthetic-recording DIR");
  test::SyntheticProgram program(1024);
  std::string bytes = std::string(kRecordingHeader) + encode_message(program.collector.run());
  for (const Frame& frame : runLargeProgram(program, 90)) bytes += encode_message(frame);
  Frame last = program.collector.standing_frame();
  last.finished = true;
  describe(diagnose(program.collector.run(), program.collector.load()), last);
  std::filesystem::create_directories(argv[1]);
  write_file(std::filesystem::path(argv[1]) / kRecordingFile, bytes + encode_message(last));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
