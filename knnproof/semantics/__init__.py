"""What the terms of a derivation come to in a concrete model."""
