"""Reads an app that has no BUILD file yet: where it lies, what it runs, what its parts share."""
