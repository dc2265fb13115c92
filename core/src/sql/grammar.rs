//! sqlparser's dialects, with what they lack and with shortcuts for the commonest operands.

use std::any::TypeId;

use sqlparser::ast::{BinaryOperator, DataType, Expr, Ident, Statement, UnaryOperator};
use sqlparser::dialect::{self, MySqlDialect, PostgreSqlDialect, Precedence, SQLiteDialect};
use sqlparser::keywords::Keyword;
use sqlparser::parser::{Parser, ParserError};
use sqlparser::tokenizer::Token;

use super::tokens::{is_literal, keyword_of};
use crate::model::Dialect;

type Parsed<T> = Result<T, ParserError>;

/// In fewer tokens than this, a chain of AND or OR is too short to need balancing.
const LONG_STATEMENT: usize = 128;

#[derive(Debug)]
pub(super) struct Grammar {
    engine: Dialect,
    base: &'static dyn dialect::Dialect,
    tokens: usize,
}

impl Grammar {
    /// The grammar for a statement of this many tokens.
    pub fn new(engine: Dialect, tokens: usize) -> Self {
        let base: &dyn dialect::Dialect = match engine {
            Dialect::Postgres | Dialect::Lance => &PostgreSqlDialect {},
            Dialect::Sqlite => &SQLiteDialect {},
            Dialect::Mysql => &MySqlDialect {},
        };
        Self { engine, base, tokens }
    }

    /// SQLite's `a NOT GLOB b` and `a NOT MATCH b`.
    fn at_negated_match(&self, parser: &Parser) -> bool {
        self.engine == Dialect::Sqlite
            && parser.peek_keyword(Keyword::NOT)
            && matches!(
                keyword_of(&parser.peek_nth_token_ref(1).token),
                Keyword::GLOB | Keyword::MATCH
            )
    }
}

/// Reads the rest of a chain of one associative operator into a tree of logarithmic height.
pub(crate) fn balanced_chain(parser: &mut Parser, first: &Expr, precedence: u8) -> Parsed<Expr> {
    let keyword = keyword_of(&parser.peek_token_ref().token);
    let op = if keyword == Keyword::AND { BinaryOperator::And } else { BinaryOperator::Or };
    let mut terms = vec![first.clone()];
    while parser.parse_keyword(keyword) {
        terms.push(parser.parse_subexpr(precedence)?);
    }
    while terms.len() > 1 {
        let mut rest = std::mem::take(&mut terms).into_iter();
        while let Some(left) = rest.next() {
            terms.push(match rest.next() {
                Some(right) => binary(left, op.clone(), right),
                None => left,
            });
        }
    }
    Ok(terms.swap_remove(0))
}

fn binary(left: Expr, op: BinaryOperator, right: Expr) -> Expr {
    Expr::BinaryOp { left: Box::new(left), op, right: Box::new(right) }
}

fn not(expr: Expr) -> Expr {
    Expr::UnaryOp { op: UnaryOperator::Not, expr: Box::new(expr) }
}

macro_rules! flags_of_base {
    ($($flag:ident)*) => { $(fn $flag(&self) -> bool { self.base.$flag() })* };
}

macro_rules! methods_of_base {
    ($(fn $name:ident($($argument:ident: $ty:ty),*) -> $result:ty;)*) => {
        $(fn $name(&self, $($argument: $ty),*) -> $result { self.base.$name($($argument),*) })*
    };
}

impl dialect::Dialect for Grammar {
    /// sqlparser tries every operand as a typed literal first, and words an error when it is none.
    fn parse_prefix(&self, parser: &mut Parser) -> Option<Parsed<Expr>> {
        let (first, next) = (parser.peek_token_ref(), &parser.peek_nth_token_ref(1).token);
        match &first.token {
            Token::Word(word) if word.keyword == Keyword::NoKeyword => {
                // `schema.type 'text'` is a typed literal.
                let typed = match next {
                    Token::Period => is_literal(&parser.peek_nth_token_ref(3).token),
                    other => is_literal(other) || *other == Token::LParen,
                };
                if typed {
                    return None;
                }
                let (value, quote_style) = (word.value.clone(), word.quote_style);
                let name = Ident { value, quote_style, span: first.span };
                parser.advance_token();
                Some(Ok(Expr::Identifier(name)))
            }
            Token::Placeholder(_) | Token::Number(..) | Token::SingleQuotedString(_) => {
                Some(parser.parse_value().map(Expr::Value))
            }
            Token::ExclamationMark if self.engine == Dialect::Mysql => {
                parser.advance_token();
                Some(parser.parse_subexpr(self.prec_value(Precedence::MulDivModOp)).map(not))
            }
            _ => None,
        }
    }

    fn get_next_precedence(&self, parser: &Parser) -> Option<Parsed<u8>> {
        let precedence = match &parser.peek_token_ref().token {
            Token::Comma | Token::RParen | Token::EOF => return Some(Ok(self.prec_unknown())),
            Token::Eq => Precedence::Eq,
            _ if self.at_negated_match(parser) => Precedence::Like,
            _ => return self.base.get_next_precedence(parser),
        };
        Some(Ok(self.prec_value(precedence)))
    }

    fn parse_infix(&self, parser: &mut Parser, left: &Expr, level: u8) -> Option<Parsed<Expr>> {
        match keyword_of(&parser.peek_token_ref().token) {
            Keyword::AND | Keyword::OR if self.tokens >= LONG_STATEMENT => {
                Some(balanced_chain(parser, left, level))
            }
            Keyword::NOT if self.at_negated_match(parser) => {
                parser.advance_token();
                Some(self.base.parse_infix(parser, left, level)?.map(not))
            }
            _ => self.base.parse_infix(parser, left, level),
        }
    }

    fn dialect(&self) -> TypeId {
        self.base.dialect()
    }

    fn is_column_alias(&self, keyword: &Keyword, parser: &mut Parser) -> bool {
        !matches!(keyword, Keyword::ON | Keyword::FOR | Keyword::WINDOW)
            && self.base.is_column_alias(keyword, parser)
    }

    fn supports_insert_table_alias(&self) -> bool {
        self.engine != Dialect::Mysql
    }

    fn supports_cross_join_constraint(&self) -> bool {
        self.engine != Dialect::Postgres
    }

    fn supports_cte_materialization(&self) -> bool {
        self.engine != Dialect::Mysql
    }

    fn supports_update_order_by(&self) -> bool {
        self.engine != Dialect::Postgres
    }

    methods_of_base! {
        fn between_low_bound_precedence() -> u8;
        fn is_custom_type_typed_string(keyword: Keyword, qualified: bool) -> bool;
        fn is_identifier_part(character: char) -> bool;
        fn is_identifier_start(character: char) -> bool;
        fn is_interval_qualifier(keyword: Keyword) -> bool;
        fn is_reserved_for_identifier(keyword: Keyword) -> bool;
        fn is_table_alias(keyword: &Keyword, parser: &mut Parser) -> bool;
        fn is_table_factor(keyword: &Keyword, parser: &mut Parser) -> bool;
        fn is_table_factor_alias(explicit: bool, keyword: &Keyword, parser: &mut Parser) -> bool;
        fn parse_data_type(parser: &mut Parser) -> Option<Parsed<DataType>>;
        fn parse_statement(parser: &mut Parser) -> Option<Parsed<Statement>>;
        fn prec_value(precedence: Precedence) -> u8;
        fn supports_string_literal_column_alias(explicit: bool) -> bool;
        fn supports_string_literal_table_alias(explicit: bool) -> bool;
    }

    // Every flag that one of the three dialects sets and that bears on queries.
    flags_of_base! {
        allow_extract_custom allow_extract_single_quotes require_interval_qualifier
        supports_aggregate_order_by_with_empty_args supports_aliased_function_args
        supports_array_typedef_with_brackets supports_binary_kw_as_cast
        supports_bitwise_shift_operators supports_cast_empty_data_type_to_unspecified
        supports_comma_join_constraint supports_comma_separated_trim
        supports_comparison_in_between_low_bound
        supports_data_type_signed_suffix supports_double_ampersand_operator
        supports_double_eq_assignment supports_empty_projections
        supports_filter_during_aggregation supports_geometric_types supports_group_by_expr
        supports_group_by_with_modifier supports_in_empty_list supports_in_table_expression
        supports_indexed_by supports_insert_set supports_interval_options supports_is_operator
        supports_left_associative_joins_without_parens supports_limit_comma supports_match_against
        supports_named_fn_args_with_assignment_operator supports_named_fn_args_with_colon_operator
        supports_named_fn_args_with_expr_name supports_notnull_operator
        supports_order_by_using_operator supports_over_keyword_as_column_alias
        supports_parens_around_table_factor supports_select_modifiers
        supports_select_wildcard_with_alias supports_singular_value_keyword
        supports_string_literal_column_names supports_string_literal_concatenation
        supports_table_hints supports_table_inheritance_markers supports_table_partitions
        supports_xml_expressions
    }
}
