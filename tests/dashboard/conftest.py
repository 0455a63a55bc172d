from pathlib import Path

import pytest
from browser import free_port
from reportcard.dashboard.launch import dashboard_url, start_dashboard


@pytest.fixture(scope="session")
def address_of(tmp_path_factory):
    """Starting a dashboard is slow, so one is shared. This points it at a store, and gives its address."""
    folder, port = tmp_path_factory.mktemp("dashboard"), free_port()
    data, config = folder / "data", folder / "reportcard.toml"

    def point_at(store, settings=None):
        store.create_folder()
        data.unlink(missing_ok=True)
        data.symlink_to(store.folder)
        config.write_text(Path(settings).read_text() if settings else "")
        return dashboard_url("127.0.0.1", port)

    with start_dashboard(data, config, "127.0.0.1", port):
        yield point_at
