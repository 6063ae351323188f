"""Lines about means and symbols: matching hints, and removing binders."""
