"""`edge record`: video to label, from the service's camera or from one opened for the purpose."""
