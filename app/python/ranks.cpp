// The ranks that hold a simulation. MPI is started only in a job, so a lone interpreter can still fork.
#include <nanobind/stl/shared_ptr.h>

#include "app/python/bindings.h"
#include "engine/base/error.h"
#include "engine/comm/communicator.h"
#include "engine/comm/job.h"

namespace spikehelm::python {
namespace {

namespace nb = nanobind;

std::shared_ptr<Communicator> lone_rank() { return std::make_shared<Communicator>(MPI_COMM_SELF); }

// Returns whether this call has started it.
bool start_mpi() {
  if (mpi_is_running()) return false;
  int ended = 0, provided = 0;
  MPI_Finalized(&ended);
  if (ended != 0) fail("MPI has been finalised, and cannot start again");
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
  return true;
}

std::shared_ptr<Communicator> copy_of(MPI_Comm handle) {
  int size = 0;
  MPI_Comm_size(handle, &size);
  if (size == 1) return lone_rank();
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(handle, &copy);
  return std::make_shared<Communicator>(copy);
}

std::shared_ptr<Communicator> whole_job() {
  std::shared_ptr<Communicator> world = copy_of(MPI_COMM_WORLD);
  check_world_size(world->size());
  return world;
}

std::shared_ptr<Communicator> from_fortran_handle(MPI_Fint number) {
  if (!mpi_is_running())
    refuse("comm: this communicator is of another MPI library than the one that spikehelm was built with");
  MPI_Comm handle = MPI_Comm_f2c(number);
  if (handle == nullptr || handle == MPI_COMM_NULL) refuse("comm: this rank is not in the communicator");
  return copy_of(handle);
}

nb::bytes share(const Communicator& ranks, const nb::bytes& given) {
  std::vector<char> bytes(given.c_str(), given.c_str() + given.size());
  {
    const nb::gil_scoped_release unlocked;
    bytes = ranks.broadcast(bytes);
  }
  return nb::bytes(bytes.data(), bytes.size());
}

}  // namespace

void bind_ranks(nb::module_& module) {
  nb::class_<Communicator>(module, "Ranks")
      .def_static("lone", lone_rank)
      .def_static("whole_job", whole_job, nb::call_guard<nb::gil_scoped_release>())
      .def_static("from_fortran_handle", from_fortran_handle, nb::call_guard<nb::gil_scoped_release>())
      .def_prop_ro("rank", &Communicator::rank)
      .def_prop_ro("size", &Communicator::size)
      .def("share", share);
  module.def("inside_mpi_job", inside_mpi_job);
  module.def("start_mpi", start_mpi);
  module.def("end_mpi", [] {
    if (mpi_is_running()) MPI_Finalize();
  });
  module.def("abort_job", [] {
    if (mpi_is_running()) MPI_Abort(MPI_COMM_WORLD, kExitFailure);
  });
}

}  // namespace spikehelm::python
