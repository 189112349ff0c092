"""A folder tree of videos as one job: listing, ranking, reviewing, summing up and exporting."""
