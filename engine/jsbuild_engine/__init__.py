"""A build engine that knows no language: targets, actions, caches and a sandbox."""
