SELECT notes.title, length(attachments.content) AS bytes
FROM notes
LEFT JOIN attachments ON attachments.note_id = notes.id
ORDER BY notes.id
LIMIT :limit;
