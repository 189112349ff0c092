"""The panel that judges the detector against labels."""
