import pytest
from footage import encode
from samples import rich_labels

from bioviewer import import_labels
from bioviewer.video import open_video


@pytest.fixture(scope="session")
def video(tmp_path_factory):
    return open_video(encode(tmp_path_factory.mktemp("exchange") / "=dé'er <b> & co.mp4"))


@pytest.fixture(scope="session")
def labels(video):
    return rich_labels(video)


@pytest.fixture
def read(tmp_path):
    """Import a file with this text."""

    def imported(text, name="labels.txt", *arguments, **options):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return import_labels(path, *arguments, **options)

    return imported
