targets:
  base:
    rule: base_bundle
    entry: words.js
    platform: node

  count:
    rule: business_bundle
    entry: count.js
    base: ":base"
