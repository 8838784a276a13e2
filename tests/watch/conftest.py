import pytest


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = {"pml": "ob1", "btl": "self,vader", "btl_vader_single_copy_mechanism": "none"}
    for name, value in settings.items():
        monkeypatch.setenv(f"OMPI_MCA_{name}", value)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
