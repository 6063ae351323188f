"""Text and Markdown in, questions out. A verdict is about what these readers made of the text."""
