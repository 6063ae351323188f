"""Neighbour searches on arrays: the k-NN vote, nearest sites under rho_p, and grids that mimic a rule."""
