import pytest
from keepers import Keeper, tapping


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SQLSHIELD_HOME", str(tmp_path / "home"))


@pytest.fixture
def site(shared_site):
    """The server that a module's `shared_site` keeps, for one test."""
    with shared_site.borrowed():
        yield shared_site


@pytest.fixture
def keeper():
    with Keeper() as running:
        yield running


@pytest.fixture
def tap(keeper):
    with tapping(keeper.url) as running:
        yield running
