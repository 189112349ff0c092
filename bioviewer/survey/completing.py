"""Bring a survey's results up to date before they leave it."""

from collections.abc import Callable, Iterator

from bioviewer.analysis.many import Outcome, analyse_many
from bioviewer.labels.model import Rejection
from bioviewer.labels.project import Project, Result
from bioviewer.labels.project.model import updated
from bioviewer.survey.briefs import brief_of, failure_of, scoring_key
from bioviewer.survey.labelled import labelled_videos
from bioviewer.survey.listing import Listing, redated
from bioviewer.survey.ranking import Ranking, rank, settings_in
from bioviewer.survey.watch import Watch


def analyse_videos(
    listing: Listing, project: Project, indices: list[int], watch: Watch
) -> Iterator[tuple[int, Outcome]]:
    """Each under its folder's settings, as it finishes."""
    if indices:
        paths = {listing.paths[index]: index for index in indices}
        settings = {path.resolve(): settings_in(project, listing.folders[index]) for path, index in paths.items()}
        outcomes = analyse_many(paths, lambda video: settings[video.path], cancel=watch.cancel)
        for number, outcome in enumerate(outcomes, 1):
            watch.on_progress(number / len(paths))
            yield paths[outcome.path], outcome


def complete(
    listing: Listing, project: Project, watch: Watch, keep: Callable[[dict[str, Result | None]], object]
) -> Ranking:
    """Analyse the videos that wait. Score anew, from the cache if it can be, those whose result is only close.

    `keep` is handed the new results as they come.
    """
    results = dict(redated(listing, project))
    keep(dict(results))
    ranking = rank(listing, project.changed(results=updated(project.results, results)))
    rejections = {index: labels.rejections for index, _, labels in labelled_videos(ranking, Watch(cancel=watch.cancel))}
    wanted = [index for index in range(len(listing)) if not _is_settled(ranking, index, rejections.get(index))]
    for index, outcome in analyse_videos(listing, project, wanted, watch):
        name, settings = listing.names[index], settings_in(project, listing.folders[index])
        if outcome.analysis:
            results[name] = brief_of(outcome.analysis, project, name)
        else:
            results[name] = failure_of(outcome.path, outcome.failure, settings)
        keep({name: results[name]})
    return rank(listing, project.changed(results=updated(project.results, results))) if wanted else ranking


def _is_settled(ranking: Ranking, index: int, rejections: tuple[Rejection, ...] | None) -> bool:
    if not (result := ranking.results[index]):
        return False
    if rejections is None and not (ranking.detected[index] or ranking.near_miss[index]):
        return True
    project, folder = ranking.project, ranking.listing.folders[index]
    regions = tuple(project.regions_in(folder, result.fingerprint))
    return result.scored_with == scoring_key(settings_in(project, folder), regions, rejections or ())
