from pathlib import Path
from typing import Annotated

import typer

from bioviewer.cli.common import check_output


def compare(
    first: Annotated[Path, typer.Argument(help="One person's label file.")],
    second: Annotated[Path, typer.Argument(help="Another's, of the same video.")],
    csv: Annotated[Path | None, typer.Option(help="Write a row for each disagreement.")] = None,
) -> None:
    """Compare two people's labels of one video."""
    from bioviewer.ethogram.coders import describe_events
    from bioviewer.evaluation.agreement import compare_labels
    from bioviewer.files import write_csv
    from bioviewer.labels.storage import read_labels

    check_output(csv, ".csv", ".txt")
    labels = read_labels(first), read_labels(second)
    agreement = compare_labels(*labels)
    rows = [(each.first_frame, each.last_frame, each.kind, *each.tracks) for each in agreement.disagreements]
    print(agreement.summary(), describe_events(*labels))
    for first_frame, last_frame, kind, *tracks in rows:
        print(f"frames {first_frame}–{last_frame}: {kind}, track {' and '.join(map(str, filter(None, tracks)))}")
    if csv:
        write_csv(csv, ["first_frame", "last_frame", "kind", "first_track", "second_track"], rows)
