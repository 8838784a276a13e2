# script-version: 2.0
"""A Catalyst script that writes the areas and the ranks' costs into extracts/ in the run folder.

    spikehelm run cortex --catalyst-script examples/catalyst-extracts.py

It draws nothing, so it needs no display. docs/paraview.md lists the channels.
"""

from paraview import catalyst, simple

areas = simple.TrivialProducer(registrationName="areas")
ranks = simple.TrivialProducer(registrationName="frame_ranks")

# ParaView's VTP extractor writes a .pvtp file, and its one .vtp piece in a folder beside it.
simple.CreateExtractor("VTP", areas).Writer.FileName = "areas_{timestep:06d}.pvtp"

for name, source, rows in (("rates", areas, "Point Data"), ("ranks", ranks, "Row Data")):
    writer = simple.CreateExtractor("CSV", source).Writer
    writer.FileName = name + "_{timestep:06d}.csv"
    writer.FieldAssociation = rows
    writer.AddTime = 1  # a column with the model time, in ms
    writer.Precision = 9

options = catalyst.Options()
options.ExtractsOutputDirectory = "extracts"
options.GlobalTrigger.Frequency = 5  # every fifth frame: about four a second
