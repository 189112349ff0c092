"""Kang & Wildes' method as published. docs/report-method.md maps its equations to these functions."""
