"""The CSV files that users keep beside their videos. Light enough for the device."""
