"""Plain data that says what a run did, and its renderings: terminal, JSON, HTML, text and plots."""
