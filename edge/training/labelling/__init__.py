"""The page of `edge label`."""
