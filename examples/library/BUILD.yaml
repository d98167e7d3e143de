targets:
  money:
    rule: library_bundle
    entry: index.ts
    banner: "/*! money */"
    plugins:
      - name: ./version-plugin.mjs
        options: {file: VERSION}
