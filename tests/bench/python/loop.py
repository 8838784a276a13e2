"""Prints the µs that a turn of run(1.0), a read and a command takes beyond the simulation, as JSON."""

import json
import statistics
import time

import spikehelm

MODELS = {
    "brunel, scale 0.1": ("brunel", 0.1, "E", 20),
    "cortex, scale 0.2": ("cortex", 0.2, "V1/23E", -50),
}
# The values alternate, and are too close to the model's to change the activity.
COMMANDS = {
    "stimulate": "stimulate {target} current={small} duration=1",
    "drive": "drive {target} {near_one}",
    "set": "set {target} V_th={mv}",
}
TURNS, REPEATS, START_MS = 200, 15, 100


def measure(name, scale, target, threshold_mv):
    sim = spikehelm.Simulation(name, scale=scale, threads=1)
    sim.run(START_MS)

    def timed(work, *arguments):
        sim.rewind(START_MS)
        begin = time.perf_counter()
        work(*arguments)
        return (time.perf_counter() - begin) / TURNS * 1e6

    def loop(command):
        for turn in range(TURNS):
            now_ms = sim.run(1.0)
            sim.spikes(target, now_ms - 1)
            small = 1e-4 * (turn % 2)
            sim.steer(command.format(target=target, small=small, near_one=1 + small, mv=threshold_mv + small))

    times = {"Simulation": [], **{name: [] for name in COMMANDS}}
    for _ in range(REPEATS):
        for name, command in COMMANDS.items():
            times["Simulation"].append(timed(sim.run, TURNS))
            times[name].append(timed(loop, command) - times["Simulation"][-1])
    return {name: statistics.median(each) for name, each in times.items()}


print(json.dumps({title: measure(*model) for title, model in MODELS.items()}))
