targets:
  strings:
    rule: translations
    folder: languages

  greeter:
    rule: business_bundle
    entry: index.js
    base: //examples/hello:base
    deps: [":strings"]
