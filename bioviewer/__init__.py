"""Find animals and people locomoting in any video, from motion alone. See docs/api.md."""

from importlib import import_module
from typing import Any

# Loaded on first use, so that `bioviewer --help` and the first window need not wait for them.
_HOMES = {
    "analysis.behaviours.running": ["discover_behaviours"],
    "analysis.behaviours.labelled": ["evaluate_behaviours"],
    "analysis.behaviours.table": ["write_intervals", "write_tracks"],
    "behaviour.choices": ["Descriptor"],
    "behaviour.discovery": ["Behaviours", "Interval"],
    "analysis.labelled": ["evaluate", "find_labelled", "train"],
    "evaluation.agreement": ["compare_labels"],
    "evaluation.calibration": ["calibrate"],
    "evaluation.saving": ["save_evaluation"],
    "analysis.many": ["analyse_many"],
    "analysis.parallel.processes": ["ProcessPool"],
    "analysis.result": ["Analysis"],
    "analysis.opening": ["open_video"],
    "analysis.running": ["analyse"],
    "analysis.behaviours.scored": ["find_scored", "import_events", "load_ethogram"],
    "ethogram.agreement": ["compare_events"],
    "ethogram.budget": ["time_budget"],
    "ethogram.exchange": ["export_events", "read_boris", "write_time_budget"],
    "analysis.exports.detections": ["write_detections"],
    "detection.explanation": ["explain"],
    "errors": ["BioviewerError", "Cancelled", "LabelError", "SettingsError", "VideoError"],
    "analysis.exports.curves": ["write_curves"],
    "labels.formats": ["export_labels", "export_remarks", "import_labels"],
    "labels.storage": ["load_labels", "read_labels"],
    "settings": ["LearnedSettings", "Measure", "ReportSettings", "Settings"],
    "survey.folder": ["Survey"],
    "video": ["Video"],
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"bioviewer.{module}"), name)
    raise AttributeError(f"module 'bioviewer' has no attribute '{name}'")
