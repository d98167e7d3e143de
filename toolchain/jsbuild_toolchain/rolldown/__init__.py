"""What Rolldown does for jsbuild: tree shaking, and library bundles."""
