name: jsbuild
rules: [examples/custom-rule/translations.py]
