"""Sources that a daemon watches. `Feed` is the way in; each other module opens one kind."""
