"""For pvpython: listens for Catalyst Live on the given port, and prints what arrives as lines of JSON."""

import json
import sys
import time

from paraview import live

CHANNELS = ("areas", "frame", "frame_ranks", "run_populations")


def column(arrays, name):
    array = arrays.GetAbstractArray(name)
    return [array.GetValue(i) for i in range(array.GetNumberOfValues())]


link = live.ConnectToCatalyst("localhost", int(sys.argv[1]))
print("listening", flush=True)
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
        arrived = {name: column(areas.GetPointData(), name) for name in ("name", "neurons", "rate_hz")}
        arrived |= {"vertices": areas.GetNumberOfVerts(), "ranks": ranks.GetNumberOfRows()}
        arrived["populations"] = column(populations.GetRowData(), "name")
        print(json.dumps({"end_ms": end_ms} | arrived), flush=True)
