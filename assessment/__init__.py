"""Assess predictions of ontology terms. Nothing is imported here, so that commands start fast."""

__version__ = "0.1.0"
