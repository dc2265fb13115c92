//! Makes a statement with holes parse, by putting in each hole's place the least that its
//! neighbours need and everything that the missing text may have brought in.

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::HOLE;
use super::rewrite::Rewriter;
use super::tokens::{Tokens, bytes_of, ends_operand, is_literal, span_of};
use super::words::{self, is_among};

/// The words that a hole may touch without being part of a name.
const STRUCTURAL: &str = "SELECT FROM WHERE AND OR NOT ORDER GROUP BY HAVING LIMIT OFFSET ASC DESC \
    NULL TRUE FALSE SET VALUES JOIN LEFT INNER ON INSERT INTO UPDATE DELETE RETURNING UNION WITH";

/// The words that go on from an operand, and cannot start one.
const CONTINUING: &str = "FROM WHERE AND OR ORDER GROUP HAVING LIMIT OFFSET FETCH FOR ASC DESC \
    NULLS SET VALUES JOIN LEFT RIGHT FULL INNER CROSS NATURAL ON USING INTO RETURNING UNION EXCEPT \
    INTERSECT AS IS IN LIKE ILIKE GLOB MATCH BETWEEN COLLATE ESCAPE WHEN THEN ELSE END DO WINDOW";

/// What is being read inside one pair of parentheses.
#[derive(Clone, Copy, PartialEq)]
enum Clause {
    With,
    Select,
    From,
    /// The table of a DELETE.
    Deleted,
    /// The table and column list of an INSERT.
    Into,
    Set,
    Values,
    /// A list whose length counts: inserted columns, a row of values, or RETURNING.
    List,
    Other,
}

pub(super) fn has_hole(token: &Token) -> bool {
    matches!(token, Token::Word(word) if word.value.contains(HOLE))
}

fn is_hole(token: &Token) -> bool {
    matches!(token, Token::Word(word) if word.quote_style.is_none()
        && word.value.chars().all(|character| character == HOLE))
}

pub(super) fn fill(tokens: Vec<TokenWithSpan>) -> Vec<TokenWithSpan> {
    let mut rewriter = Rewriter::new(isolate(tokens));
    let (mut clause, mut outer) = (Clause::Other, Vec::new());
    for index in 0..rewriter.tokens.len() {
        let tokens = &rewriter.tokens[..];
        match tokens.token(index) {
            Token::LParen => {
                outer.push(clause);
                let counted = matches!(clause, Clause::Into | Clause::Values);
                clause = if counted { Clause::List } else { Clause::Other };
            }
            Token::RParen => clause = outer.pop().unwrap_or(Clause::Other),
            token if has_hole(token) => {
                let Some((dropped, sql)) = Place { tokens, index, clause }.filling() else {
                    continue;
                };
                if sql.starts_with("WITH") {
                    clause = Clause::With;
                }
                let sql = sql.replace('_', HOLE.encode_utf8(&mut [0; 4]));
                rewriter.replace(index + 1 - dropped..index + 1, &sql);
            }
            _ => clause = next_clause(tokens, index, clause),
        }
    }
    let end = rewriter.tokens.len();
    if has_hole(rewriter.tokens.token(end.wrapping_sub(1))) {
        rewriter.insert(end, &")".repeat(outer.len()));
    }
    rewriter.finish()
}

/// Parts holes from the keywords that they touch, and makes one of several in a row.
fn isolate(tokens: Vec<TokenWithSpan>) -> Vec<TokenWithSpan> {
    let shouts = tokens.iter().any(|token| match &token.token {
        Token::Word(word) => {
            word.keyword != Keyword::NoKeyword && !word.value.contains(char::is_lowercase)
        }
        _ => false,
    });
    let is_keyword =
        |part: &str| is_among(part, STRUCTURAL) && !(shouts && part.contains(char::is_lowercase));
    let mut result: Vec<TokenWithSpan> = Vec::with_capacity(tokens.len());
    let mut push = |token: TokenWithSpan| {
        // Two holes after FROM are a table and whatever follows it.
        let last = result.len().wrapping_sub(1);
        let is_table = is_among(result.word(last.wrapping_sub(1)), "FROM JOIN INTO UPDATE");
        if is_table || !(is_hole(&token.token) && is_hole(result.token(last))) {
            result.push(token);
        }
    };
    for token in tokens {
        let text = std::slice::from_ref(&token).word(0);
        let core = text.trim_matches(HOLE);
        if core.len() == text.len() || !is_keyword(core) {
            push(token);
            continue;
        }
        let whole = bytes_of(token.span);
        let start = whole.start + text.len() - text.trim_start_matches(HOLE).len();
        let end = start + core.len();
        let parts = [
            (words::hole(), whole.start..start),
            (words::token(core, words::keyword(core)), start..end),
            (words::hole(), end..whole.end),
        ];
        for (part, bytes) in parts.into_iter().filter(|(_, bytes)| !bytes.is_empty()) {
            push(TokenWithSpan::new(part, span_of(bytes)));
        }
    }
    result
}

fn next_clause(tokens: &[TokenWithSpan], index: usize, clause: Clause) -> Clause {
    use Keyword::*;
    match (tokens.keyword(index), tokens.keyword(index.wrapping_sub(1))) {
        (WITH, _) if clause == Clause::Other => Clause::With,
        (SELECT, _) => Clause::Select,
        (FROM, DELETE) => Clause::Deleted,
        (FROM, DISTINCT) => clause,
        (FROM, _) if matches!(clause, Clause::Select | Clause::Set) => Clause::From,
        (USING, _) if clause == Clause::Deleted => Clause::From,
        (INTO, _) if clause != Clause::Select => Clause::Into,
        (SET, _) | (UPDATE, KEY) => Clause::Set,
        (VALUES, _) if clause != Clause::Set => Clause::Values,
        (RETURNING, _) => Clause::List,
        (WHERE | GROUP | HAVING | ORDER | LIMIT | UNION | EXCEPT | INTERSECT | CONFLICT, _)
        | (UPDATE | DELETE | INSERT | FOR, _) => Clause::Other,
        _ => clause,
    }
}

/// A word with a hole in it, among its neighbours.
struct Place<'a> {
    tokens: &'a [TokenWithSpan],
    index: usize,
    clause: Clause,
}

/// How many tokens go, up to and with the hole, and the SQL in their place, with `_` for a hole.
type Filling = Option<(usize, &'static str)>;

impl Place<'_> {
    fn before(&self, distance: usize) -> &Token {
        self.tokens.token(self.index.wrapping_sub(distance))
    }

    fn next(&self) -> &Token {
        self.tokens.token(self.index + 1)
    }

    fn follows(&self, words: &str) -> bool {
        is_among(self.tokens.word(self.index.wrapping_sub(1)), words)
    }

    fn precedes(&self, words: &str) -> bool {
        is_among(self.tokens.word(self.index + 1), words)
    }

    fn precedes_operand(&self) -> bool {
        match self.next() {
            Token::Word(_) if self.precedes("NOT") => {
                !is_among(self.tokens.word(self.index + 2), CONTINUING)
            }
            Token::Word(_) => !self.precedes(CONTINUING) && !is_hole(self.next()),
            other => *other == Token::LParen || is_literal(other),
        }
    }

    fn precedes_statement(&self) -> bool {
        self.precedes("SELECT INSERT UPDATE DELETE")
    }

    fn filling(&self) -> Filling {
        let after_star = *self.before(1) == Token::Mul && !ends_operand(self.before(2));
        if self.index == 0 {
            self.leading()
        } else if self.follows("INSERT DELETE CONFLICT") || self.precedes("INTO") && self.index < 3
        {
            Some((if self.follows("OR") { 2 } else { 1 }, ""))
        } else if self.follows("DO") {
            Some((1, "NOTHING"))
        } else if self.follows("NULLS") {
            Some((1, "LAST"))
        } else if self.follows("FOR") {
            Some((1, "UPDATE"))
        } else if self.follows("INTERVAL ZONE") {
            None
        } else if ends_operand(self.before(1)) || after_star {
            self.after_operand()
        } else {
            self.as_operand()
        }
    }

    fn leading(&self) -> Filling {
        Some(match self.next() {
            _ if self.precedes_statement() => (1, "WITH _ AS (SELECT _)"),
            Token::Comma if self.tokens.says(3, "AS") => (1, "WITH _ AS (SELECT _)"),
            _ if self.precedes("FROM") => (1, "SELECT _"),
            _ if self.precedes("INTO") => (1, "INSERT"),
            _ if self.precedes("UNION EXCEPT INTERSECT") => (1, "SELECT _ FROM _"),
            _ => (1, ""),
        })
    }

    /// The hole goes on from something that is complete.
    fn after_operand(&self) -> Filling {
        let last = matches!(self.next(), Token::EOF | Token::RParen);
        let sql = match self.clause {
            Clause::With if last => ", _ AS (SELECT _) SELECT _ FROM _",
            Clause::With if self.precedes("AS") => "",
            Clause::With if self.precedes_statement() || *self.next() == Token::Comma => {
                ", _ AS (SELECT _)"
            }
            Clause::With => ", _ AS (SELECT _),",
            Clause::Into if !self.precedes("VALUES SELECT WITH") => match self.next() {
                Token::LParen if *self.before(1) != Token::RParen => "",
                Token::LParen => "VALUES",
                _ => "VALUES (_)",
            },
            Clause::Into if *self.before(1) != Token::RParen => "(_)",
            Clause::Into | Clause::Values => "",
            _ if self.precedes_statement() => "UNION",
            Clause::From if self.precedes("ON USING") => return None,
            _ if self.precedes_operand() && self.clause != Clause::From => "<#>",
            Clause::From if self.precedes_operand() => self.between_table_and_operand(),
            Clause::Select if self.lacks_from() => ", _ FROM _",
            Clause::Select | Clause::List => ", _",
            Clause::From if self.precedes("AND OR") => "CROSS JOIN _ WHERE _",
            Clause::From => "CROSS JOIN _",
            Clause::Deleted if self.precedes("AND OR") => "USING _ WHERE _",
            Clause::Deleted => "USING _",
            Clause::Set if self.precedes("WHERE") && self.has_stray_qualifier() => ", _ = _ FROM _",
            Clause::Set => ", _ = _",
            Clause::Other => "",
        };
        Some((1, sql))
    }

    /// `FROM t HOLE a = 1` lacks a WHERE, `ON a HOLE b` an operator.
    fn between_table_and_operand(&self) -> &'static str {
        let clause_start =
            (0..self.index).rev().find(|&index| is_among(self.tokens.word(index), "FROM JOIN ON"));
        if clause_start.is_some_and(|index| self.tokens.says(index, "ON")) {
            "<#>"
        } else {
            "CROSS JOIN _ WHERE"
        }
    }

    /// Whether the select list ends here with no FROM after it.
    fn lacks_from(&self) -> bool {
        matches!(self.next(), Token::EOF | Token::RParen)
            || self.precedes("WHERE GROUP ORDER LIMIT UNION JOIN LEFT INNER")
    }

    /// Whether some `q.column` has a qualifier that the statement introduces nowhere.
    fn has_stray_qualifier(&self) -> bool {
        let tokens = self.tokens;
        let qualifies = |index: &usize| *tokens.token(index + 1) == Token::Period;
        let name = |index| tokens.word(index).to_ascii_lowercase();
        let known: foldhash::HashSet<_> =
            (0..tokens.len()).filter(|index| !qualifies(index)).map(name).collect();
        (0..tokens.len()).filter(qualifies).any(|index| !known.contains(&name(index)))
    }

    /// The hole stands where something must.
    fn as_operand(&self) -> Filling {
        let starts_item =
            *self.before(1) == Token::Comma || self.follows("SET UPDATE WITH RECURSIVE");
        let opens = *self.next() == Token::LParen;
        let sql =
            match self.clause {
                Clause::Select if self.lacks_from() => return Some((0, self.and_from())),
                Clause::Select if self.follows("AS") => return Some((0, ", _")),
                Clause::From if self.follows("AS") && !self.precedes("ON USING") => {
                    return Some((0, "CROSS JOIN _"));
                }
                _ if !is_hole(self.tokens.token(self.index)) && self.clause != Clause::Set => {
                    return None;
                }
                Clause::With if starts_item && !opens && !self.precedes("AS") => {
                    match self.next() {
                        Token::EOF => "_ AS (SELECT _) SELECT _ FROM _",
                        Token::Word(_) if !self.precedes_statement() => "_ AS (SELECT _),",
                        _ => "_ AS (SELECT _)",
                    }
                }
                Clause::Set if starts_item && *self.next() != Token::Eq => {
                    if self.precedes_operand() { "_ = _," } else { "_ = _" }
                }
                Clause::Values => "(_)",
                _ if self.follows("UNION EXCEPT INTERSECT") && self.precedes_statement() => "",
                _ if self.follows("UNION EXCEPT INTERSECT")
                    || self.tokens.says(self.index.wrapping_sub(2), "UNION ALL") =>
                {
                    "SELECT _ FROM _"
                }
                _ if *self.before(1) == Token::LParen && self.encloses_query() => match self.next()
                {
                    _ if self.precedes_statement() => "WITH _ AS (SELECT _)",
                    _ if self.precedes("FROM") => "SELECT _",
                    _ => "SELECT _ FROM _",
                },
                _ if self.follows("IN ANY ALL") && !opens => "(_)",
                _ if self.follows("EXISTS") => "(SELECT _)",
                _ if self.follows("IS")
                    || self.tokens.says(self.index.wrapping_sub(2), "IS NOT") =>
                {
                    if self.precedes("NULL") { "" } else { "NULL" }
                }
                _ if !self.precedes_operand() || opens || self.follows("FROM JOIN INTO UPDATE") => {
                    return None;
                }
                Clause::Select | Clause::List if self.starts_list_item() => {
                    // `SELECT HOLE name FROM` may give the hole an alias.
                    let after = self.index + 2;
                    let is_alias = matches!(self.next(), Token::Word(_))
                        && (*self.tokens.token(after) == Token::Comma
                            || self.tokens.says(after, "FROM"));
                    if is_alias && self.clause == Clause::Select { "_, _ AS" } else { "_," }
                }
                Clause::From if *self.before(1) == Token::Comma => return None,
                _ if self.follows("BY") || *self.before(1) == Token::Comma => "_,",
                _ => "_ AND",
            };
        Some((1, sql))
    }

    fn and_from(&self) -> &'static str {
        if *self.next() == Token::RParen
            && *self.before(1) != Token::Comma
            && !self.follows("SELECT")
        {
            ""
        } else {
            "FROM _"
        }
    }

    fn starts_list_item(&self) -> bool {
        matches!(self.before(1), Token::Comma | Token::LParen)
            || self.follows("SELECT DISTINCT RETURNING")
    }

    /// Whether the parenthesis before the hole can only hold a query.
    fn encloses_query(&self) -> bool {
        let before = self.tokens.word(self.index.wrapping_sub(2));
        is_among(before, "FROM JOIN AS EXISTS LATERAL MATERIALIZED UNION")
            || self.index == 1
            || self.precedes("UNION SELECT")
    }
}

/// Takes out the last hole at or before the byte where parsing failed. Returns whether there was one.
pub(super) fn drop_before(tokens: &mut Vec<TokenWithSpan>, offset: usize) -> bool {
    let found = tokens
        .iter()
        .rposition(|token| is_hole(&token.token) && bytes_of(token.span).start <= offset);
    found.map(|index| tokens.remove(index)).is_some()
}
