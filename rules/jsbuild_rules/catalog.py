"""The built-in rules, as the engine takes them."""

import os

import jsbuild_engine
import jsbuild_toolchain
from jsbuild_engine.workspace import Catalog
from jsbuild_rules.base_bundle import base_bundle
from jsbuild_rules.business_bundle import business_bundle
from jsbuild_rules.genrule import genrule
from jsbuild_rules.js_library import js_library
from jsbuild_rules.library_bundle import library_bundle
from jsbuild_rules.prebuilt_base import prebuilt_base

_RULES = (base_bundle, business_bundle, genrule, js_library, library_bundle, prebuilt_base)

CATALOG = Catalog(
    rules={rule.name: rule for rule in _RULES},
    code_folders=tuple(
        map(os.path.dirname, (jsbuild_engine.__file__, jsbuild_toolchain.__file__, __file__))
    ),
    packages_folder="node_modules",
)
