"""What makes separate releases safe: manifests, checks against a base, and the load guard."""
