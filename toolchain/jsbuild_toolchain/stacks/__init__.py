"""Stack traces, from bundles back to sources."""
