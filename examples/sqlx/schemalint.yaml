databases:
  shop:
    dialect: postgres
    schema: [migrations/postgres]
  cache:
    dialect: sqlite
    schema: [migrations/sqlite]
