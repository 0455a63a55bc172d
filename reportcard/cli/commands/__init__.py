"""One module for each group of commands. Each defines `app`, and imports what it needs only when it runs."""
