name: jsbuild
