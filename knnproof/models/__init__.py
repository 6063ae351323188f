"""Concrete distributions: their exact values, their conditions and their simulation."""
