"""All that a rule file needs. Other modules of the engine may change in any release."""

from jsbuild_engine.action import Action, Artifact, Source
from jsbuild_engine.attributes import attribute
from jsbuild_engine.errors import BuildError
from jsbuild_engine.job import Job
from jsbuild_engine.labels import Label
from jsbuild_engine.rule import RuleContext, rule
from jsbuild_engine.target import Dependency

__all__ = [
    "Action",
    "Artifact",
    "BuildError",
    "Dependency",
    "Job",
    "Label",
    "RuleContext",
    "Source",
    "attribute",
    "rule",
]
