"""Decides which processes hold a simulation together, and ends MPI if this package has started it."""

import multiprocessing
import os
import pickle
import sys
from typing import Any, TypeVar, cast

from spikehelm import _engine
from spikehelm.errors import InputError

Value = TypeVar("Value")

# A child of a rank inherits the job's variables, but is no part of the job.
JOINED_VARIABLE = "SPIKEHELM_RANK_PROCESS"

_whole_job: _engine.Ranks | None = None
_started_mpi = False


def is_worker() -> bool:
    return multiprocessing.parent_process() is not None


def is_rank() -> bool:
    return (
        not is_worker()
        and _engine.inside_mpi_job()
        and os.environ.get(JOINED_VARIABLE, "") in ("", str(os.getpid()))
    )


def choose_ranks(comm: Any = None) -> _engine.Ranks:
    """An mpi4py communicator, "self" for this process alone, or None for all ranks of any job."""
    global _whole_job, _started_mpi
    if hasattr(comm, "py2f"):
        return _engine.Ranks.from_fortran_handle(comm.py2f())
    if comm is not None and comm != "self":
        raise InputError(f"comm is {comm!r}, and must be an mpi4py communicator, 'self' or None")
    if comm == "self" or not is_rank():
        return _engine.Ranks.lone()
    if _whole_job is None:
        os.environ[JOINED_VARIABLE] = str(os.getpid())
        _started_mpi = _engine.start_mpi()
        _whole_job = _engine.Ranks.whole_job()
    return _whole_job


def share(ranks: _engine.Ranks, value: Value) -> Value:
    """Rank 0's value, on every rank."""
    if ranks.size == 1:
        return value
    return cast(Value, pickle.loads(ranks.share(pickle.dumps(value) if ranks.rank == 0 else b"")))


def abort_if_failed() -> None:
    """After an uncaught exception, the other ranks would wait for this one for ever."""
    if _whole_job is not None and _whole_job.size > 1 and is_rank() and hasattr(sys, "last_value"):
        sys.stdout.flush()
        sys.stderr.flush()
        _engine.abort_job()


def leave_job() -> None:
    if _started_mpi and is_rank():
        _engine.end_mpi()
