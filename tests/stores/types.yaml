dialect: lance
tables:
  texts:
    columns: { id: int64, text: string? }
  scalars:
    columns:
      flag: bool
      tiny: int8
      big: int64
      huge: uint64
      single: float32
      wide: float64
      price: decimal(10, 2)
      bytes: binary
      day: date32
      local: timestamp(us)
      zoned: timestamp(ns, UTC)
  others:
    columns:
      half: float16?
      vast: decimal(50, 2)?
      digest: fixed_binary(4)?
      picture: blob?
      essay: large_string?
      clock: time(s)?
      precise: time(ns)?
      waited: duration(ms)?
      tags: list<string>?
      counts: large_list<uint16>?
      embedding: vector(4)?
      address: struct<street string, zip int32?>?
