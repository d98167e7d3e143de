"""Bytecode: the actions that run hermesc and complete its outputs."""
