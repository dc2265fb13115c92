# Text cut into pieces for search. For another model, redefine `types: { embedding: vector(N) }`.
types:
  embedding: vector(384)
tables:
  chunks:
    description: One row a piece of text.
    key: [id]
    columns:
      id: string
      source: { type: string, description: What the text was cut from. }
      position: { type: int32, description: "Its place in the source, from 0." }
      text: string
      embedding: { type: embedding?, description: Null until the text has been embedded. }
      model: { type: string?, description: The model that gave the embedding. }
    unique:
      - [source, position]
