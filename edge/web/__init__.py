"""What the status page and the labelling page share. Import it only to serve one."""
