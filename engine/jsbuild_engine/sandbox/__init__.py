"""Runs a program with a clean environment, no network, and one folder that it may write."""

from jsbuild_engine.sandbox.choice import choose_sandbox
from jsbuild_engine.sandbox.confinement import Confinement, Sandbox
from jsbuild_engine.sandbox.process import kill

__all__ = ["Confinement", "Sandbox", "choose_sandbox", "kill"]
