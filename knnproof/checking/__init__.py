"""Claims and documents in, frozen results out."""
