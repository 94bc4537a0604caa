"""Normalisation and orthonormal transforms."""
