"""What each stage is built from. A bundle stores these, so they are part of its format."""
