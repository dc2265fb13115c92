dialect: lance
enums:
  state: [draft, published]
tables:
  people:
    key: [id]
    columns:
      id: int64
      age: int32?
      score: float64?
      email: string
      state: state
      waited: duration(ms)?
      embedding: vector(4)?
