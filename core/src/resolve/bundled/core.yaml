# What every schema.yaml can name. It is frozen: an entry here never changes, and none is a table.
types:
  text: string
  boolean: bool
  date: date32
  instant: timestamp(us, UTC)
  uuid: { type: string, dialects: { postgres: sql(uuid), mysql: sql(char(36)) } }
  json: { type: string, dialects: { postgres: sql(jsonb), mysql: sql(json) } }
interfaces:
  timestamped:
    description: Rows that know when they were written.
    columns:
      created_at: instant
      updated_at: instant?
  soft_deleted:
    description: Rows that are marked as deleted and kept.
    columns:
      deleted_at: instant?
