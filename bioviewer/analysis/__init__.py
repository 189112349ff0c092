"""From a path to its analysis.

One video goes through `opening`, `chunks`, `jobs` (which run one of the `methods`), `stitching` and `assembly` to a
`result`. `running` drives that for one video, `many` for a batch, and `labelled` for judging and training.
"""
