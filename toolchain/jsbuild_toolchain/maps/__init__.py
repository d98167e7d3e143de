"""Source maps: joining, composing and reading them, and their debug ids."""
