SELECT id
FROM users
WHERE nickname = $1;
