# Documents that go through review, and typed links between them.
enums:
  document_status: [draft, in_review, published, superseded, archived]
  document_link_kind: [cites, depends_on, supersedes, relates_to]
interfaces:
  reviewed:
    description: Rows that someone looks at again every `meta.review_days` days.
    columns:
      reviewer: string?
      reviewed_at: instant?
tables:
  documents:
    description: One row a document.
    implements: [timestamped, reviewed]
    key: [id]
    meta: { review_days: 365 }
    columns:
      id: string
      title: string
      body: large_string?
      status: { type: document_status, default: draft }
edges:
  document_links:
    description: How one document bears on another.
    from: documents
    to: documents
    columns:
      kind: document_link_kind
    unique:
      - [src, dst, kind]
