//! Every grammar's tree in one vocabulary, as a flat list in which a node knows its parent.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use schemalint_core::source::Span;
use tree_sitter::{ParseOptions, ParseState, Parser};

use super::{Language, Script};

/// How far up from a node anything is looked for.
const MAX_NESTING: usize = 256;

/// The index of a node.
pub(super) type Id = usize;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Literal,
    /// A shell word without quotes.
    Word,
    Interpolation,
    /// A shell's `$(…)`.
    Substitution,
    /// Literals side by side.
    Adjacent,
    Binary,
    Conditional,
    Call,
    /// A shell command, whose children are its name, words and redirections.
    Command,
    /// A shell pipeline, or a command with a redirection.
    Plumbing,
    /// The `<<EOF` around a heredoc's literal.
    Heredoc,
    Member,
    Name,
    List,
    /// Something that gives the value of its first child, such as parentheses.
    Wrapper,
    Assignment,
    /// A keyword argument, or an entry of an object.
    Pair,
    Function,
    Class,
    If,
    Elif,
    Else,
    Try,
    Handler,
    Loop,
    Block,
    Statement,
    Return,
    /// `continue` or `break`.
    Jump,
    /// `raise`, `throw` or `assert`.
    Raise,
    Comment,
    Other,
}

/// What a node is to its parent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Field {
    Target,
    Value,
    Condition,
    Body,
    Alternative,
    Callee,
    Arguments,
    Parameters,
    Other,
}

#[derive(Debug)]
pub(super) struct Node {
    pub kind: Kind,
    pub field: Field,
    pub span: Span,
    parent: Id,
    /// The node after its last descendant.
    pub end: Id,
}

fn kind_of(language: Language, name: &str) -> Kind {
    match name {
        "list" if language == Language::Shell => Kind::Binary,
        "string"
        | "template_string"
        | "raw_string_literal"
        | "interpreted_string_literal"
        | "raw_string"
        | "ansi_c_string"
        | "heredoc_body" => Kind::Literal,
        "word" => Kind::Word,
        "interpolation"
        | "template_substitution"
        | "simple_expansion"
        | "expansion"
        | "arithmetic_expansion" => Kind::Interpolation,
        "command_substitution" => Kind::Substitution,
        "concatenated_string" | "concatenation" => Kind::Adjacent,
        "binary_operator" | "binary_expression" | "boolean_operator" | "comparison_operator" => {
            Kind::Binary
        }
        "conditional_expression" | "ternary_expression" => Kind::Conditional,
        "call" | "call_expression" | "new_expression" => Kind::Call,
        "command" => Kind::Command,
        "pipeline" | "redirected_statement" => Kind::Plumbing,
        "heredoc_redirect" => Kind::Heredoc,
        "attribute" | "member_expression" | "selector_expression" => Kind::Member,
        "identifier"
        | "property_identifier"
        | "private_property_identifier"
        | "field_identifier"
        | "this"
        | "shorthand_property_identifier"
        | "shorthand_property_identifier_pattern"
        | "variable_name"
        | "command_name" => Kind::Name,
        "list" | "tuple" | "array" | "literal_value" => Kind::List,
        "parenthesized_expression"
        | "expression_list"
        | "literal_element"
        | "await"
        | "await_expression"
        | "as_expression"
        | "satisfies_expression"
        | "non_null_expression"
        | "composite_literal" => Kind::Wrapper,
        "assignment"
        | "augmented_assignment"
        | "named_expression"
        | "variable_declarator"
        | "assignment_expression"
        | "augmented_assignment_expression"
        | "public_field_definition"
        | "short_var_declaration"
        | "assignment_statement"
        | "const_spec"
        | "var_spec"
        | "variable_assignment" => Kind::Assignment,
        "keyword_argument" | "pair" | "keyed_element" => Kind::Pair,
        "function_definition"
        | "lambda"
        | "function_declaration"
        | "function_expression"
        | "arrow_function"
        | "method_definition"
        | "generator_function_declaration"
        | "method_declaration"
        | "func_literal" => Kind::Function,
        "class_definition" | "class_declaration" => Kind::Class,
        "if_statement" => Kind::If,
        "elif_clause" => Kind::Elif,
        "else_clause" => Kind::Else,
        "try_statement" => Kind::Try,
        "except_clause" | "catch_clause" => Kind::Handler,
        "for_statement" | "for_in_statement" | "while_statement" => Kind::Loop,
        "block" | "statement_block" | "statement_list" | "compound_statement" | "do_group"
        | "switch_case" | "case_item" | "module" | "program" | "source_file" => Kind::Block,
        "expression_statement" => Kind::Statement,
        "return_statement" => Kind::Return,
        "continue_statement" | "break_statement" => Kind::Jump,
        "raise_statement" | "throw_statement" | "assert_statement" => Kind::Raise,
        "comment" => Kind::Comment,
        _ => Kind::Other,
    }
}

fn field_of(name: &str) -> Field {
    match name {
        "name" | "left" | "key" | "variable" => Field::Target,
        "right" | "value" => Field::Value,
        "condition" => Field::Condition,
        "body" | "consequence" => Field::Body,
        "alternative" => Field::Alternative,
        "function" | "constructor" => Field::Callee,
        "arguments" => Field::Arguments,
        "parameters" | "parameter" => Field::Parameters,
        _ => Field::Other,
    }
}

/// The kind of each of a grammar's symbols.
fn kinds(language: Language) -> &'static [Kind] {
    static KINDS: [OnceLock<Vec<Kind>>; 5] = [const { OnceLock::new() }; 5];
    KINDS[language as usize].get_or_init(|| {
        let grammar = language.grammar();
        let names = (0..grammar.node_kind_count() as u16).map(|id| grammar.node_kind_for_id(id));
        names.map(|name| kind_of(language, name.unwrap_or_default())).collect()
    })
}

/// The named nodes of `text`, and the offset of its first syntax error.
pub(super) fn parse(language: Language, text: &str) -> Result<(Vec<Node>, Option<usize>), String> {
    let mut parser = Parser::new();
    parser.set_language(&language.grammar()).map_err(|error| error.to_string())?;
    // The parser reports after every hundred steps, and sound code takes about one step a byte.
    let mut allowance = 1000 + text.len() / 4;
    let mut on_progress = |_: &ParseState| {
        allowance = allowance.saturating_sub(1);
        if allowance == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut on_progress);
    let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
    let tree = parser
        .parse_with_options(&mut read, None, Some(options))
        .ok_or("its parser gave up on it")?;
    let (kinds, has_error) = (kinds(language), tree.root_node().has_error());
    let (mut nodes, mut open, mut fault) = (Vec::<Node>::new(), Vec::<Id>::new(), None);
    let mut cursor = tree.walk();
    loop {
        let node = cursor.node();
        if has_error && fault.is_none() && (node.is_error() || node.is_missing()) {
            fault = Some(node.start_byte());
        }
        if node.is_named() {
            let kind = kinds.get(usize::from(node.kind_id())).copied().unwrap_or(Kind::Other);
            let (field, id) = (cursor.field_name().map_or(Field::Other, field_of), nodes.len());
            let parent = open.last().copied().unwrap_or(0);
            nodes.push(Node { kind, field, span: node.byte_range(), parent, end: id + 1 });
            if cursor.goto_first_child() {
                open.push(id);
                continue;
            }
        }
        while !cursor.goto_next_sibling() {
            let Some(id) = open.pop().filter(|_| cursor.goto_parent()) else {
                return Ok((nodes, fault.or(has_error.then_some(0))));
            };
            nodes[id].end = nodes.len();
        }
    }
}

impl Script {
    pub(super) fn parent(&self, id: Id) -> Option<Id> {
        (id > 0).then(|| self.nodes[id].parent)
    }

    /// The nodes around one, innermost first.
    pub(super) fn ancestors(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(self.parent(id), |&id| self.parent(id)).take(MAX_NESTING)
    }

    pub(super) fn enclosing(&self, id: Id, kind: Kind) -> Option<Id> {
        self.ancestors(id).find(|&outer| self.kind(outer) == kind)
    }

    /// Without comments.
    pub(super) fn children(&self, id: Id) -> impl Iterator<Item = Id> {
        let end = self.nodes[id].end;
        let inside = move |child: Id| (child < end).then_some(child);
        std::iter::successors(inside(id + 1), move |&child| inside(self.nodes[child].end))
            .filter(|&child| self.kind(child) != Kind::Comment)
    }

    pub(super) fn child(&self, id: Id, field: Field) -> Option<Id> {
        self.children(id).find(|&child| self.nodes[child].field == field)
    }

    pub(super) fn descendants(&self, id: Id) -> std::ops::Range<Id> {
        id + 1..self.nodes[id].end
    }

    pub(super) fn contains(&self, outer: Id, inner: Id) -> bool {
        (outer..self.nodes[outer].end).contains(&inner)
    }

    /// The innermost node that holds a byte.
    pub(super) fn node_at(&self, offset: usize) -> Id {
        let last = self.nodes.partition_point(|node| node.span.start <= offset).saturating_sub(1);
        std::iter::once(last)
            .chain(self.ancestors(last))
            .find(|&id| offset < self.nodes[id].span.end)
            .unwrap_or(0)
    }

    /// What stands between the first two children: the operator of an assignment or a binary node.
    pub(super) fn operator(&self, id: Id) -> &str {
        let mut children = self.children(id);
        let (Some(left), Some(right)) = (children.next(), children.next()) else { return "" };
        let between = self.source.text.get(self.span(left).end..self.span(right).start);
        let lines =
            between.unwrap_or_default().lines().map(|line| line.trim_matches(['\\', ' ', '\t']));
        let mut code = lines.filter(|line| !line.starts_with('#') && !line.starts_with("//"));
        code.find_map(|line| line.split_whitespace().next()).unwrap_or_default()
    }

    /// A node without the parentheses, casts and `await`s around its value.
    pub(super) fn unwrapped(&self, mut id: Id) -> Id {
        while self.kind(id) == Kind::Wrapper
            && let Some(inner) = self.child(id, Field::Body).or_else(|| self.children(id).next())
        {
            id = inner;
        }
        id
    }

    /// The last name of a name or a member.
    pub(super) fn last_name(&self, id: Id) -> &str {
        let id = self.unwrapped(id);
        match self.kind(id) {
            Kind::Name | Kind::Word => self.text(id),
            Kind::Member => self.children(id).last().map_or("", |name| self.text(name)),
            _ => "",
        }
    }

    /// The name that a call or a command runs.
    pub(super) fn callee(&self, id: Id) -> &str {
        let callee = self.child(id, Field::Callee).or_else(|| self.child(id, Field::Target));
        callee.map_or("", |callee| self.last_name(callee))
    }

    /// What a method is called on.
    pub(super) fn receiver(&self, call: Id) -> Option<Id> {
        let callee =
            self.child(call, Field::Callee).filter(|&callee| self.kind(callee) == Kind::Member)?;
        self.children(callee).next()
    }

    /// A tagged template is its tag's one argument.
    pub(super) fn arguments(&self, call: Id) -> Vec<Id> {
        match self.child(call, Field::Arguments) {
            Some(template) if self.kind(template) == Kind::Literal => vec![template],
            list => list.into_iter().flat_map(|list| self.children(list)).collect(),
        }
    }
}
