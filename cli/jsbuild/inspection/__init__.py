"""What `jsbuild inspect` finds in bundles, and the forms in which it shows that."""
