- id: schemalint-audit
  name: schemalint audit
  description: Blocks a schema change that leaves callers of a dropped table or column behind.
  entry: cargo-schemalint hook run
  language: system
  # The hook asks git what is staged, since a deleted migration counts too.
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
