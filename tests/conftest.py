import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=80, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")
pytest.register_assert_rewrite("support")
pytest_plugins = ["local_s3"]


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
