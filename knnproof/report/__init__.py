"""Results as terminal text, JSON, pages, notebooks and plots. Nothing here decides a verdict."""
