"""A name that two `export *` pass on is the first one's in Metro, and nobody's in the standard."""

from __future__ import annotations

from jsbuild_toolchain.graph import Module


def settled_clashes(module: Module) -> str:
    """Statements for the module's joinable form, which export each such name from the first."""
    stars = module.compiled.star_exports
    if len(stars) < 2:
        return ""
    first: dict[str, int] = {}
    clashes = set[str]()
    for star in stars:
        names = _names(module.imports[star], {module})
        clashes |= {name for name in names if first.setdefault(name, star) != star}
    return "".join(
        f'\nexport {{{name}}} from "{first[name]}";'
        for name in sorted(clashes - {"default", *(module.compiled.exports or ())})
        if name.replace("$", "_").isidentifier()
    )


def _names(module: object, seen: set[Module]) -> set[str]:
    if not isinstance(module, Module) or module in seen:
        return set()
    seen.add(module)
    passed_on = (_names(module.imports[star], seen) for star in module.compiled.star_exports)
    return set(module.compiled.exports or ()).union(*passed_on)
