targets:
  base:
    rule: base_bundle
    entry: utils.js
    platforms: [ios, android]

  business:
    rule: business_bundle
    entry: index.js
    base: ":base"
