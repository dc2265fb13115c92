//! The body of a DO block, routine or trigger as a flat list of steps: plpgsql, MySQL's compound
//! statements and SQLite's trigger programs.

use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::Statement;
use super::ddl::Cursor;
use super::tokens::{Tokens, invented};
use super::words::is_among;

pub(crate) enum Step<'a> {
    /// Opens a branch or a CASE; its first arm is next.
    Branch,
    /// An arm of the innermost branch, with its condition unless it is the ELSE.
    Arm(Option<Cursor<'a>>),
    /// Opens a loop; the variables take their values from `source`.
    Loop {
        variables: Vec<String>,
        source: Cursor<'a>,
    },
    /// Closes the innermost branch or loop.
    End,
    Assign {
        variable: String,
        value: Cursor<'a>,
    },
    /// An expression whose value is run as SQL.
    Execute(Cursor<'a>),
    Sql(Cursor<'a>),
    /// Any other expression or list of them, as in RETURN or RAISE.
    Evaluate(Cursor<'a>),
}

impl<'a> Step<'a> {
    /// The variables that it sets.
    pub fn variables(&self) -> &[String] {
        match self {
            Self::Loop { variables, .. } => variables,
            Self::Assign { variable, .. } => std::slice::from_ref(variable),
            _ => &[],
        }
    }

    /// Its SQL, or its expression as a query.
    pub fn statement(&self) -> Option<Statement<'a>> {
        match *self {
            Self::Sql(sql) | Self::Loop { source: sql, .. } => Some(statement(sql).0),
            Self::Assign { value, .. } if value.at("SELECT WITH") => Some(statement(value).0),
            Self::Assign { value, .. } | Self::Arm(Some(value)) | Self::Evaluate(value) => {
                selection(value)
            }
            _ => None,
        }
    }
}

pub(crate) fn steps(mut body: Cursor<'_>) -> Vec<Step<'_>> {
    let (mut steps, mut declaring) = (Vec::new(), false);
    while !body.is_done() {
        let length = body.tokens.iter().position(|token| token.token == Token::SemiColon);
        let mut line = body.take(length.unwrap_or(body.tokens.len()));
        body.take(1);
        while control(&mut line, &mut steps, &mut declaring) {}
        if declaring && !line.is_done() {
            steps.extend(declaration(line));
            declaring = body.dialect != crate::model::Dialect::Mysql;
        } else if !line.is_done() {
            steps.push(simple(line));
        }
    }
    steps
}

/// Takes one control word and its condition from the start of `line`, if it has one.
fn control<'a>(line: &mut Cursor<'a>, steps: &mut Vec<Step<'a>>, declaring: &mut bool) -> bool {
    if *line.peek() == Token::ShiftLeft {
        line.take(3);
    } else if *line.tokens.token(1) == Token::Colon {
        line.take(2);
    } else if line.eat("DECLARE") {
        *declaring = true;
    } else if line.eat("BEGIN") {
        line.eat("ATOMIC");
        *declaring = false;
    } else if line.eat("END") {
        if line.at("IF LOOP CASE WHILE REPEAT") {
            steps.push(Step::End);
        }
        line.take(line.tokens.len());
    } else if line.eat("EXCEPTION") {
        condition(line, "THEN");
    } else if line.eat("IF") {
        steps.extend([Step::Branch, Step::Arm(Some(condition(line, "THEN")))]);
    } else if line.eat("CASE") {
        steps.extend([Step::Evaluate(line.until("WHEN")), Step::Branch]);
    } else if line.eat_any("ELSIF ELSEIF WHEN") {
        steps.push(Step::Arm(Some(condition(line, "THEN BEGIN"))));
    } else if line.eat("ELSE") {
        steps.push(Step::Arm(None));
    } else if line.eat_any("FOR FOREACH") {
        let variables = line.until("IN").names();
        line.take(1);
        steps.push(Step::Loop { variables, source: condition(line, "LOOP DO") });
    } else if line.eat("WHILE") || line.at("LOOP REPEAT") {
        steps.push(Step::Loop { variables: Vec::new(), source: condition(line, "LOOP DO REPEAT") });
    } else {
        return false;
    }
    true
}

/// Takes all up to one of the words that end a condition, and then that word.
fn condition<'a>(line: &mut Cursor<'a>, ends: &str) -> Cursor<'a> {
    let (tokens, cases) = (line.tokens, std::cell::Cell::new(0_usize));
    let found = line.take(tokens.seek(0, |index| {
        if tokens.says(index, "CASE") {
            cases.set(cases.get() + 1);
        } else if tokens.says(index, "END") {
            cases.set(cases.get().saturating_sub(1));
        }
        cases.get() == 0 && is_among(tokens.word(index), ends)
    }));
    line.take(1);
    found
}

fn is_assignment(token: &Token) -> bool {
    matches!(token, Token::Assignment | Token::Eq)
}

fn declaration(mut line: Cursor<'_>) -> Option<Step<'_>> {
    let variable = line.identifier()?;
    let tokens = line.tokens;
    line.take(
        1 + tokens.seek(0, |index| {
            is_assignment(tokens.token(index)) || is_among(tokens.word(index), "DEFAULT FOR")
        }),
    );
    Some(Step::Assign { variable, value: line })
}

fn simple(mut line: Cursor<'_>) -> Step<'_> {
    if line.eat("EXECUTE") || line.eat("RETURN QUERY EXECUTE") {
        line.eat("IMMEDIATE");
        return Step::Execute(line.until("INTO USING"));
    }
    if line.at("PREPARE") && line.find("FROM") {
        return Step::Execute(line);
    }
    if line.eat("RETURN QUERY") || line.at("OPEN") && line.find("FOR") {
        return Step::Sql(line);
    }
    if line.eat("RETURN NEXT") || line.eat_any("RETURN RAISE ASSERT EXIT CONTINUE UNTIL") {
        return Step::Evaluate(line);
    }
    let mut target = line;
    if line.dialect == crate::model::Dialect::Mysql {
        target.eat("SET");
    }
    let whole = target;
    match target.name() {
        Some(name) if is_assignment(target.peek()) && name.schema.is_some() => {
            Step::Evaluate(whole)
        }
        Some(name) if is_assignment(target.peek()) => {
            target.take(1);
            Step::Assign { variable: name.name, value: target }
        }
        _ => Step::Sql(line),
    }
}

/// Parses a step's SQL without what only procedural code has, and gives the variables of its INTO.
pub(crate) fn statement(sql: Cursor<'_>) -> (Statement<'_>, Vec<String>) {
    let mut tokens: Vec<TokenWithSpan> = sql.tokens.to_vec();
    if sql.at("PERFORM") {
        tokens.splice(..1, invented("SELECT", tokens[0].span));
    }
    let into = tokens.seek(0, |index| {
        tokens.says(index, "INTO")
            && !is_among(
                tokens.word(index.wrapping_sub(1)),
                "INSERT MERGE REPLACE IGNORE ABORT FAIL ROLLBACK",
            )
    });
    let mut rest = sql;
    rest.take(into);
    let mut variables = Vec::new();
    if rest.eat("INTO") {
        while rest.eat_any("STRICT TEMP TEMPORARY UNLOGGED TABLE") && !rest.at("FROM") {}
        while let Some(name) = (!rest.at("FROM")).then(|| rest.name()).flatten() {
            variables.push(name.name);
            if !rest.eat_token(&Token::Comma) {
                break;
            }
        }
        tokens.drain(into..sql.tokens.len() - rest.tokens.len());
    }
    (Statement::from_tokens(sql.dialect, sql.text, sql.span(), tokens), variables)
}

/// Parses an expression as the query that selects it.
pub(crate) fn selection(expression: Cursor<'_>) -> Option<Statement<'_>> {
    let mut tokens = invented("SELECT", expression.tokens.first()?.span);
    tokens.extend_from_slice(expression.tokens);
    Some(Statement::from_tokens(expression.dialect, expression.text, expression.span(), tokens))
}
