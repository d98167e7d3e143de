"""What a bundle for Node needs beyond one for a phone. Its runtime is runtime/commonjs.js."""
