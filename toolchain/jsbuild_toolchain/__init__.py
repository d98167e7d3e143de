"""Everything that knows JavaScript: resolve, transform, graph, link, maps and assets."""
