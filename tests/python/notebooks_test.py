"""Executes the notebooks in a real kernel, and then checks what they have found."""

from pathlib import Path

import nbclient
import nbformat
import pytest
from traitlets.config import Config

NOTEBOOKS = Path(__file__).parents[2] / "examples/notebooks"

CHECKS = {
    "brunel-phase-diagram": """
regular, fast, asynchronous, slow = (states.loc[g, eta] for _, g, eta in REGIMES.values())
assert regular.rate > 250 and regular.cv < 0.1
# Brunel (2000), table 1, gives 60.7, 37.7 and 5.5 spikes/s.
assert np.allclose([fast.rate, asynchronous.rate, slow.rate], [60.7, 37.7, 5.5], rtol=0.15)
assert min(fast.cv, asynchronous.cv, slow.cv) > 0.25
assert fast.fano > 2 * asynchronous.fano
""",
    "closed-loop": """
assert abs(controlled_hz - TARGET_HZ) < 0.2 and uncontrolled_hz > 1.2 * TARGET_HZ
assert controlled[0][:44] == uncontrolled[0][:44]
""",
}


@pytest.mark.parametrize("path", sorted(NOTEBOOKS.glob("*.ipynb")), ids=lambda path: path.stem)
def test_notebook(path):
    notebook = nbformat.read(path, 4)
    notebook.cells.append(nbformat.v4.new_code_cell(CHECKS[path.stem]))
    nbclient.execute(notebook, timeout=300, config=Config(KernelManager={"transport": "ipc"}))
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    # On a busy machine a run lasts long enough to show its progress, which begins with a carriage return.
    errors = [output.text for output in outputs if output.get("name") == "stderr"]
    assert [text for text in errors if "\n" in text or not text.startswith("\r")] == []
