databases:
  app: { dialect: postgres, schema: [app.sql], external: [legacy_*] }
  cache: { dialect: sqlite, schema: [cache.sql] }
  search: { schema: [search.yaml] }
rules:
  unknown-table: force
  ambiguous-column: warn
