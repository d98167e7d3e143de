targets:
  base:
    rule: base_bundle
    entry: src/base.ts
    platforms: [ios, android]

  trips:
    rule: business_bundle
    entry: src/trips/index.tsx
    base: ":base"

  account:
    rule: business_bundle
    entry: src/account/index.tsx
    base: ":base"
