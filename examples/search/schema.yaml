dialect: lance
enums:
  state: [draft, published]
tables:
  people:
    description: Everyone who can be found.
    key: [id]
    columns:
      id: int64
      name: string
      age: int32?
      state: state
