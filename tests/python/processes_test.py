"""Ranks, workers, threads and signals."""

import json
import re
import signal
import threading

import pytest
import spikehelm
from models import everything, experiment, mixed


@pytest.mark.parametrize("mpi4py", ["absent", "before", "after"])
def test_ranks_give_every_rank_the_lone_results(output_of, mpi4py):
    source = f"""
        import json, pathlib
        if {mpi4py == "before"}:
            from mpi4py import MPI
        import spikehelm, models
        first = spikehelm.Simulation(models.mixed(), threads=1)
        if {mpi4py == "after"}:
            from mpi4py import MPI
            assert MPI.COMM_WORLD.allreduce(1) == 3
        assert first.ranks == 3
        pathlib.Path(f"{{first.rank}}.json").write_text(json.dumps(models.experiment(threads=1)))
    """
    output_of(source, ranks=3)
    expected = experiment()
    for rank in range(3):
        with open(f"{rank}.json") as results:
            assert json.load(results) == expected


def test_communicators_of_the_script_and_ranks_that_disagree(output_of):
    source = """
        import multiprocessing, pytest, spikehelm, models
        from mpi4py import MPI
        rank = MPI.COMM_WORLD.rank
        pair = MPI.COMM_WORLD.Split(rank // 2)
        group = spikehelm.Simulation(models.mixed(), comm=pair, threads=1, out=f"run{rank // 2}")
        alone = spikehelm.Simulation(models.mixed(), comm="self", threads=1)
        assert (group.ranks, alone.ranks) == (2 - rank // 2, 1)
        group.run(20), alone.run(20)
        assert group.spike_digest == alone.spike_digest
        model = models.mixed()
        whole = spikehelm.Simulation(model, threads=1)
        with pytest.raises(spikehelm.InputError, match="same calls"):
            whole.run(1 + rank)
        model.projections[1]["weight"] = -1.0 - rank
        for call in (whole.update, spikehelm.Simulation):
            with pytest.raises(spikehelm.InputError, match="rank 1 has made another model"):
                call(model)
        whole.run(20)
        assert whole.spike_digest == alone.spike_digest
        if rank == 0:
            print(alone.spike_digest)
    """
    digest = output_of(source, ranks=3).strip()
    assert spikehelm.load("run0").spike_digest == digest  # the end of the script has completed the folder


def test_an_exception_on_one_rank_ends_the_job(script):
    job = script(
        "import spikehelm, models\nsim = spikehelm.Simulation(models.mixed())\n1 / sim.rank\nsim.run(9)",
        ranks=2,
    )
    _, errors = job.communicate(timeout=60)
    assert job.returncode != 0
    assert "ZeroDivisionError" in errors


def test_a_sweep_in_workers_after_the_parent_has_simulated(output_of):
    source = """
        import multiprocessing, pytest, spikehelm, models

        def digest(seed):
            sim = spikehelm.Simulation(models.mixed(), seed=seed)
            sim.run(20)
            return sim.spike_digest

        def misuse(_):
            global parents
            with pytest.raises(spikehelm.SimulationError, match="belongs to the process that made it"):
                parents.run(1)
            del parents

        if __name__ == "__main__":
            parents = spikehelm.Simulation(models.mixed(), threads=2, out="parent")
            parents.run(5)
            for method in ("fork", "spawn"):
                with multiprocessing.get_context(method).Pool(2) as pool:
                    assert pool.map(digest, [1, 2]) == [digest(1), digest(2)]
                    with pytest.raises(spikehelm.InputError, match="seed"):
                        pool.map(digest, [-1])
                    if method == "fork":
                        pool.map(misuse, [0])
            print(parents.run(5))
    """
    assert output_of(source) == "10.0\n"
    assert spikehelm.load("parent").time_ms == 10


def test_ctrl_c_leaves_the_simulation_usable(script):
    source = """
        import spikehelm, models
        try:
            spikehelm.Simulation("microcircuit", scale=0.5, threads=1, progress=lambda ms: print("building"))
        except KeyboardInterrupt:
            print("left")
        sim = spikehelm.Simulation(models.mixed(), progress=lambda ms: ms > 0 and print("running"))
        try:
            sim.run(1e9)
        except KeyboardInterrupt:
            sim.run(10)
        fresh = spikehelm.Simulation(models.mixed())
        fresh.run(sim.time_ms)
        assert fresh.spike_digest == sim.spike_digest
    """
    process = script(source)
    for awaited in ("building\n", "running\n"):
        assert awaited in iter(process.stdout.readline, "")
        process.send_signal(signal.SIGINT)
    _, errors = process.communicate(timeout=60)
    assert process.returncode == 0, errors


def test_other_threads_go_on_during_a_run():
    sim = spikehelm.Simulation(mixed(), threads=1)
    runner = threading.Thread(target=sim.run, args=[1e9])
    runner.start()
    other = spikehelm.Simulation(mixed(), threads=1)
    while sim.time_ms == 0:
        pass
    sim.interrupt()
    digest = sim.spike_digest  # waits for its turn
    runner.join()
    other.run(sim.time_ms)
    assert other.spike_digest == digest
    assert everything(other) == everything(sim)


def test_progress(capsys, monkeypatch):
    monkeypatch.setattr(spikehelm.progress, "QUIET_S", 0)
    monkeypatch.setattr(spikehelm.progress, "REDRAW_S", 0)
    sim = spikehelm.Simulation(mixed(), progress=True)
    threading.Timer(0.3, sim.interrupt).start()
    sim.run(1e6)
    shown = re.search(r"([\d.]+) ms of 1e\+06 \((\d+)%\), real-time factor \d", capsys.readouterr().err)
    assert int(shown[2]) == pytest.approx(float(shown[1]) / 1e4, abs=0.51)
    sim = spikehelm.Simulation(mixed(), progress=lambda ms: ms > 0 and sim.run(1))
    with pytest.raises(spikehelm.SimulationError, match="inside one of its own calls"):
        sim.run(1e9)
