"""Terms, their parsers and printers, and derivation documents."""
