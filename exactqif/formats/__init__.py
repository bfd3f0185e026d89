"""Matrices, expressions, claims files and certificates, in and out."""
