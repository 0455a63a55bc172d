"""One module per command. Each defines `app`, and imports what it needs only when it runs."""
