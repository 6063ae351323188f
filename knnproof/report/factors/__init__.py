"""Where a result loses its constant factors. No status depends on any of this.

`cases` gives cases of an inequality, `places` finds where a step applies an earlier claim, `losses` walks a
proof at one case, `measuring` chooses the case, and `ranking` puts the outcome into words.
"""
