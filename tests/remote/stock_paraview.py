"""For pvpython: listens for Catalyst Live on the given port, and prints what arrives as lines of JSON."""

import json
import os
import sys
import time

from paraview import live

CHANNELS = ("areas", "frame", "frame_ranks", "run_populations")


def say(line):
    os.write(1, f"{line}\n".encode())  # pvpython's print cannot be flushed


def column(arrays, name):
    array = arrays.GetAbstractArray(name)
    return [array.GetValue(i) for i in range(array.GetNumberOfValues())]


link = live.ConnectToCatalyst("localhost", int(sys.argv[1]))
say("listening")
while not all(link.GetInsituProxyManager().GetProxy("sources", name) for name in CHANNELS):
    live.ProcessServerNotifications()
    time.sleep(0.02)
sources = [live.ExtractCatalystData(link, name) for name in CHANNELS]
shown = None
while True:
    live.ProcessServerNotifications()
    time.sleep(0.02)
    areas, frame, ranks, populations = (s.GetClientSideObject().GetOutputDataObject(0) for s in sources)
    if not (
        areas
        and areas.IsA("vtkPolyData")
        and all(t and t.IsA("vtkTable") for t in (frame, ranks, populations))
    ):
        continue
    if (end_ms := column(frame.GetRowData(), "end_ms")[0]) != shown:
        shown = end_ms
        arrived = {
            name: column(areas.GetPointData(), name) for name in ("name", "neurons", "spikes", "rate_hz")
        }
        arrived |= {"vertices": areas.GetNumberOfVerts(), "ranks": ranks.GetNumberOfRows()}
        arrived["populations"] = column(populations.GetRowData(), "name")
        say(json.dumps({"end_ms": end_ms, "begin_ms": column(frame.GetRowData(), "begin_ms")[0]} | arrived))
