"""The trusted statements."""
