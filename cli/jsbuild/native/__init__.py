"""Bundling for Gradle and Xcode: which target they mean, and where they want its files."""

import os

LAUNCHER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "launcher.cjs")
