"""Seeded random workspaces in which few names meet many of the rules for resolving."""

import json
import os
import random

STEMS = ["index", "a", "b", "lib", "lib/index", "lib/a", "lib/b", "lib/deep/a", "__tests__/a"]
SUFFIXES = [
    *[".js"] * 6,
    *[".ios.js", ".android.js", ".native.js", ".json", ".ts", ".ios.ts", ".native.tsx", ".jsx"],
    *[".mjs", ".cjs", ".node", ".css", ".css.js", "", ".png", "@2x.png", "@3x.png", ".ios.png"],
]
PACKAGES = ["one", "two", "@scope/three", "linked", "stored"]
CONDITIONS = ["import", "require", "react-native", "browser", "node", "types", "default"]


class Tree:
    """`origins` are the real paths of files to import from."""

    def __init__(self, root, seed, *, suffixes=SUFFIXES):
        self.random = random.Random(seed)
        self.origins = []
        self._suffixes = suffixes
        store = root / "node_modules/.pnpm/stored@1.0.0/node_modules"
        self._package(root, "app", is_installed=False)
        self._package(root / "packages/linked", "linked", is_installed=False)
        for name in PACKAGES[:3]:
            self._package(root / "node_modules" / name, name)
        self._package(root / "node_modules/one/node_modules/two", "two")
        self._package(store / "stored", "stored")
        _link(root / "node_modules/linked", root / "packages/linked")
        _link(root / "node_modules/stored", store / "stored")
        _link(store / "one", root / "node_modules/two")
        _link(root / "shortcut", root / "node_modules/one/lib")
        _link(root / "shortcut.js", root / "packages/linked/a.js")

    def specifier(self):
        pick = self.random.choice
        inner = self._inner()
        return pick(
            [
                *[pick(PACKAGES), f"{pick(PACKAGES)}/{inner}", f"./{inner}"] * 4,
                *[f"../{inner}", f"#{inner}", pick(["#a", "#b"]), f"{pick(PACKAGES)}/"],
                pick([".", "..", "./", "../", "app", "absent", "@scope", "./lib/..", "./lib/"]),
                pick(["./shortcut", "./shortcut/a", "one/package.json", "two/lib/../a", "app/a"]),
            ]
        )

    def _inner(self):
        endings = [""] * 6 + [".js", ".js", ".json", ".png", ".css", ".mjs", "@2x.png", "/"]
        return self.random.choice(STEMS) + self.random.choice(endings)

    def _package(self, folder, name, *, is_installed=True):
        pick, chance = self.random.choice, self.random.random
        files = {pick(STEMS) + pick(self._suffixes) for _ in range(22)} - {"lib"}
        for file in sorted(files | {"origin.js", "lib/origin.js"}):
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_text("")
        self.origins += [str(folder / "origin.js"), str(folder / "lib/origin.js")]
        self._files = sorted(files)
        fields = {"name": name}
        for field in ("main", "browser", "react-native"):
            if chance() < 0.4:
                fields[field] = pick(["./", "./", ""]) + pick([self._inner(), pick(self._files)])
            elif field != "main" and chance() < 0.35:
                fields[field] = self._replacements(to_files=is_installed and name[0] != "@")
        if chance() < 0.5:
            keys = [".", ".", "./a", "./b", "./lib/a", "./a.js", "./*", "./lib/*", "./lib/*.js"]
            subpaths = {key: self._target(key) for key in self.random.choices(keys, k=5)}
            fields["exports"] = subpaths if chance() < 0.75 else self._target(".")
        if chance() < 0.6:
            keys = self.random.sample(["#a", "#b", "#*", "#lib/*", "#lib/*.js"], 3)
            fields["imports"] = {key: self._target(key) for key in keys}
        if chance() < 0.93:
            (folder / "package.json").write_text(json.dumps(fields))
        if chance() < 0.15:
            nested = pick([{"type": "module"}, {"main": "../a.js"}, {"main": "b"}])
            (folder / "lib/package.json").write_text(json.dumps(nested))

    def _replacements(self, *, to_files):
        pick = self.random.choice
        file = "./" + pick(self._files)
        paths = {"./" + self._inner(): pick([False, "./" + pick(self._files)]) for _ in range(4)}
        # Where a name is replaced by a file, Metro's answer depends on the absolute path's length
        # unless the package is installed and has no scope.
        return {**paths, pick(PACKAGES): pick([False, pick(PACKAGES), file if to_files else "one"])}

    def _target(self, key, depth=0):
        pick, roll = self.random.choice, self.random.random()
        if roll < 0.3 and depth < 2:
            names = self.random.sample(CONDITIONS, 3)
            return {name: self._target(key, depth + 1) for name in names}
        if roll < 0.38 and depth < 2:
            return [self._target(key, depth + 1) for _ in range(pick([0, 1, 2, 2, 2, 2]))]
        if 0.38 <= roll < 0.45:
            return pick([None, None, None, "two", "../a.js", "./lib/../a.js", "./absent.js"])
        if "*" in key:
            return pick(["./*", "./*.js", "./lib/*", "./lib/*.js"])
        return "./" + pick(self._files)


def _link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(os.path.relpath(target, path.parent))
