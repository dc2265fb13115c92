# What the macros in this package's tests and examples check against.
databases:
  search:
    schema: [../../examples/search/schema.yaml]
  types:
    schema: [types.yaml]
    code: [tests]
