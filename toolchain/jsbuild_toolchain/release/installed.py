"""What is installed for an app: the copy of a package that it sees, and its native code."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from jsbuild_engine.errors import BuildError, TransientError
from jsbuild_engine.file_system import FileSystem
from jsbuild_toolchain.request import BundleRequest
from jsbuild_toolchain.resolve import Package
from jsbuild_toolchain.resolve.packages import PackageJson, Packages
from jsbuild_toolchain.resolve.specifier import parent

_LINKED_FIELDS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_GRADLE_FILES = ("android/build.gradle", "android/build.gradle.kts")


class Installed:
    def __init__(self, files: FileSystem, request: BundleRequest) -> None:
        self._files = files
        self._platform = request.compile.platform
        self.packages = Packages(files)
        entry = parent(f"{files.root}/{request.entries[0]}")
        self._app_folders = (entry, f"{files.root}/{request.project}".removesuffix("/."))

    def at(self, relative: str) -> PackageJson | None:
        """The package in a folder that a manifest names, which may be anywhere or nowhere."""
        return None if relative.startswith(("..", "/")) else self._in(self._files.root, relative)

    def seen_by_app(self, name: str) -> PackageJson | None:
        return self._seen_from(self._app_folders[0], name)

    def is_native(self, folder: str) -> bool:
        """Whether autolinking finds a pod or a Gradle project in a package."""
        files = self._files
        if self._platform == "android":
            return any(files.lookup(f"{folder}/{name}") for name in _GRADLE_FILES)
        inner = [f"{folder}/{name}" for name in ("ios", "apple")]
        return self._platform == "ios" and any(
            files.names(place, suffix=".podspec") for place in (folder, *inner)
        )

    def linked_libraries(self, paths: Iterable[str]) -> list[Package]:
        """The workspace's own packages that hold these files and have native code."""
        owners = [self.packages.nearest(folder) for folder in dict.fromkeys(map(parent, paths))]
        return [
            Package(owner.text("name"), owner.text("version"), folder)
            for folder, owner in {one.folder: one for one in owners if one}.items()
            # In this order, an app's ios/ and android/ are no inputs: Expo generates them.
            if self.seen_by_app(owner.text("name")) == owner
            and not self._is_the_app(folder)
            and self.is_native(folder)
            and not self._files.lookup(f"{folder}/android/app")
        ]

    def _is_the_app(self, folder: str) -> bool:
        return folder == self._app_folders[1] and bool(
            self._files.lookup(f"{folder}/app.json") or self._files.names(folder, "app.config.")
        )

    def native_packages(self, bundled: Iterable[Package]) -> dict[str, str]:
        """The app's native dependencies, whether or not its base imports them."""
        found = {p.name: p.version for p in bundled if self.is_native(p.folder)}
        apps = [self.packages.nearest(folder.rstrip("/")) for folder in self._app_folders]
        pending = [pair for app in apps if app for pair in self._dependencies(app, _LINKED_FIELDS)]
        seen = set()
        for name, package in pending:
            if name not in seen and self.is_native(package.folder):
                found[name] = package.text("version")
                # React Native links only the app's own dependencies; Expo links theirs too.
                if self._files.lookup(f"{package.folder}/expo-module.config.json"):
                    pending += self._dependencies(package, _LINKED_FIELDS[:1])
            seen.add(name)
        return dict(sorted(found.items()))

    def _dependencies(
        self, owner: PackageJson, fields: Iterable[str]
    ) -> Iterator[tuple[str, PackageJson]]:
        for field in fields:
            names = owner.fields.get(field)
            for name in names if isinstance(names, dict) else ():
                if package := self._seen_from(owner.folder, name):
                    yield name, package

    def _seen_from(self, folder: str, name: str) -> PackageJson | None:
        found = (self._in(modules, name) for modules in self.packages.node_modules(folder))
        return next(filter(None, found), None)

    def _in(self, folder: str, relative: str) -> PackageJson | None:
        try:
            return self.packages.at(f"{folder}/{relative}")
        except TransientError:
            raise
        except BuildError:  # Broken, or linked from outside: a fault only if it is imported.
            return None
