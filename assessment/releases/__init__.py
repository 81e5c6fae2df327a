"""Fetch ontologies, annotations, sequences and the taxonomy from their providers."""
