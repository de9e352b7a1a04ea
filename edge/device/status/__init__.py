"""The page that shows what the daemon sees, and why it did or did not report."""
