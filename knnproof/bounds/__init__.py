"""The k-NN bounds as numbers, beside the true risks, with their tables and plots."""
