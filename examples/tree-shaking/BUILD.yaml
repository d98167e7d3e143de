targets:
  base:
    rule: base_bundle
    entry: log.js
    platform: ios

  business:
    rule: business_bundle
    entry: index.js
    base: ":base"
    tree_shake: true
