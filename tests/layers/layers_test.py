"""The source keeps to its layers, and the check notices each way of breaking them."""

import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "scripts/lib"))

from layers import find_faults  # noqa: E402


def test_the_checkout_keeps_to_its_layers():
    assert find_faults(ROOT) == []


@pytest.mark.parametrize(
    ("includes", "fault"),
    [
        ({"engine/network/a.h": "engine/simulation/b.h"}, "engine/network/a.h:1: this folder may not"),
        ({"engine/simulation/a.h": "engine/output/run/b.h"}, "may not include engine/output"),
        ({"engine/base/a.h": "engine/base/../comm/b.h"}, "may not include"),
        ({"ui/store/a.h": "engine/network/b.h"}, "may not include engine/network"),
        ({"catalyst/wire/a.h": "engine/model/b.h"}, "may not include engine/model"),
        ({"ui/workspaces/load/a.h": "ui/workspaces/memory/b.h"}, "may not include ui/workspaces/memory"),
        ({"ui/workspaces/load/a.h": "ui/shell/b.h"}, "may not include ui/shell"),
        ({"engine/elsewhere/a.h": "engine/base/b.h"}, "belongs to no layer"),
        (
            {"engine/output/x/a.h": "engine/output/y/b.h", "engine/output/y/b.h": "engine/output/x/c.h"},
            "include each other",
        ),
    ],
)
def test_a_wrong_include_is_named(tmp_path, includes, fault):
    for name, header in includes.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f'#include "{header}"\n')
    assert [fault in found for found in find_faults(tmp_path)] == [True]
