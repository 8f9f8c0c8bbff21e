"""Search for relevant and readable abstracts."""
