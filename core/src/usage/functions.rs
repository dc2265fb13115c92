//! Into closures and the workspace's own functions, and from a parameter back to its argument.

use super::declarations::Declared;
use super::driver::Driver;
use super::trace::{Call, Place, Tracer};
use super::value::{Base, Value};
use crate::rust::{Item, ItemKind, Syntax, Tokens};
use crate::words;

/// How many functions of one name are tried.
const MAX_CANDIDATES: usize = 6;

impl Tracer<'_, '_> {
    /// Gives `value` to the closure or function that `tokens` is.
    pub fn callback(&mut self, place: Place<'_>, tokens: Tokens, value: Value) -> Option<()> {
        let (place, tokens) = place.origin(tokens);
        let syntax = place.syntax;
        let start = tokens.clone().find(|&at| !matches!(syntax.text(at), "move" | "async"))?;
        if syntax.is(start, b'|') {
            let bar = syntax.level(start + 1..tokens.end).find(|&at| syntax.is(at, b'|'))?;
            return self.pattern(place, start + 1..bar, bar + 1..tokens.end, value);
        }
        let (name, after) = syntax.path_end(start);
        let is_path = after == tokens.end || syntax.is(after, b',');
        (is_path && value.base == Base::Row).then_some(())?;
        if !self.derived_from_row(place, name, value)
            && let [(file, function)] = self.candidates(place, name, (0, 1), value)[..]
        {
            self.enter(self.place(file), function, 0, value);
        }
        Some(())
    }

    /// Follows the argument at `index` of `arity` into the function that is called at `name`. Says
    /// whether that may be one of the workspace's.
    pub fn enter_callee(
        &mut self,
        place: Place<'_>,
        (name, open): (usize, usize),
        (index, arity): (usize, usize),
        value: Value,
    ) -> bool {
        let syntax = place.syntax;
        if value.base == Base::Record || (value.base == Base::Row && syntax.swallows_error(open)) {
            return false;
        }
        if syntax.call_tokens(name, open).start == name {
            let (home, origin) = place.origin(name..name + 1);
            if home.file != place.file || origin.start != name {
                return arity == 1 && self.callback(home, origin, value).is_some();
            }
        }
        if self.derived_from_row(place, name, value) {
            return true;
        }
        let candidates = self.candidates(place, name, (index, arity), value);
        // Where the receiver's type would choose, what all of them do alike is still certain.
        let mut trails = Vec::new();
        let outer = std::mem::take(&mut self.trail);
        for &(file, function) in candidates.iter().filter(|_| candidates.len() <= MAX_CANDIDATES) {
            let call = Call { from: place, name, open, function };
            self.enter(Place { call: Some(&call), ..self.place(file) }, function, index, value);
            trails.push(std::mem::take(&mut self.trail));
        }
        self.trail = outer;
        let agree = trails.windows(2).all(|pair| {
            pair[0].reads == pair[1].reads && pair[0].misuses.len() == pair[1].misuses.len()
        });
        if let Some(trail) = trails.pop().filter(|_| agree) {
            self.trail.runs += trail.runs.min(1);
            self.trail.reads.extend(trail.reads);
            self.trail.misuses.extend(trail.misuses);
        }
        !candidates.is_empty()
    }

    /// `Task::from_row`, where that is sqlx's derive or the impl of its trait.
    fn derived_from_row(&mut self, place: Place<'_>, name: usize, value: Value) -> bool {
        let start = place.syntax.path_start(name);
        place.syntax.is_word(name, "from_row")
            && start < name
            && value.is(Base::Row)
            && value.driver == Some(Driver::Sqlx)
            && self.usage.declarations.find(ItemKind::Function, place.file, name).is_empty()
            && self.record(place, start..name - 2, value).is_some()
    }

    fn enter(
        &mut self,
        place: Place<'_>,
        function: &Item,
        index: usize,
        value: Value,
    ) -> Option<()> {
        let parameter = place.syntax.parameters(function).into_iter().nth(index)?;
        let value = if value.base == Base::Row { value.shared() } else { value };
        self.pattern(place, parameter, function.body.clone()?, value)
    }

    /// Gives a row to the `from_row` of a type's own `impl FromRow`.
    pub fn enter_impl(&mut self, (file, function): Declared<'_>, value: Value) -> Option<()> {
        self.enter(self.place(file), function, 0, value.becomes(&[], Base::Row))
    }
}

impl<'a> Tracer<'a, '_> {
    /// The functions that `name` may mean, and that can take `value` at `index` of `arity`.
    fn candidates(
        &self,
        place: Place<'_>,
        name: usize,
        (index, arity): (usize, usize),
        value: Value,
    ) -> Vec<Declared<'a>> {
        let mut found = self.usage.declarations.find(ItemKind::Function, place.file, name);
        found.retain(|&(file, function)| {
            let syntax = self.place(file).syntax;
            let parameters = syntax.parameters(function);
            let Some(body) = function.body.as_ref().filter(|_| parameters.len() == arity) else {
                return false;
            };
            let says = |tokens: Tokens, wanted: &[&str]| {
                tokens.filter_map(|at| syntax.ident(at)).any(|name| words::has_any(name, wanted))
            };
            let parameter = parameters[index].clone();
            // The last token of a generic parameter is its type, whose bounds stand elsewhere.
            let is_generic = syntax.is_type_parameter(function, syntax.text(parameter.end - 1));
            let typed = if is_generic { function.name + 1..body.start } else { parameter };
            match value.base {
                Base::Sql => says(typed, &["str", "string", "sql", "statement"]),
                Base::Row => typed.clone().any(|at| syntax.text(at).ends_with("Row")),
                _ => true,
            }
        });
        found
    }
}

impl<'a> Place<'a> {
    /// Where the value of `tokens` is written, through variables that never change and parameters.
    pub fn origin(mut self, mut tokens: Tokens) -> (Self, Tokens) {
        const MAX_HOPS: usize = 8;
        for _ in 0..MAX_HOPS {
            let syntax = self.syntax;
            let at = tokens.clone().find(|&at| !syntax.is(at, b'&') && !syntax.is_word(at, "mut"));
            let Some((at, name)) =
                at.filter(|at| at + 1 == tokens.end).and_then(|at| Some((at, syntax.ident(at)?)))
            else {
                break;
            };
            let Some(scope) = syntax.scope(at).and_then(|item| item.body.clone()) else { break };
            let binding = syntax
                .mentions(name, scope.start.min(at)..at)
                .filter(|&earlier| {
                    syntax.rebinding(earlier).is_some_and(|reach| reach.contains(&at))
                })
                .last();
            let next = match binding {
                Some(binding) => syntax.local_at(binding - 1).map(|local| (self, local.value)),
                None => self.call.and_then(|call| {
                    let parameters = syntax.parameters(call.function);
                    let index = parameters.iter().position(|it| {
                        syntax.is_word(it.start, name)
                            || (syntax.is_word(it.start + 1, name) && syntax.is(tokens.end, b'('))
                    })?;
                    Some((call.from, call.from.syntax.arguments(call.open).into_iter().nth(index)?))
                }),
            };
            let Some(next) = next else { break };
            (self, tokens) = next;
        }
        (self, tokens)
    }
}

impl Syntax {
    /// The bracket of a function's parameters.
    fn parameter_list(&self, function: &Item) -> usize {
        let after = function.name + 1;
        self.angle_end(after).map_or(after, |end| end + 1)
    }

    /// A function's parameters, without `self`.
    pub(super) fn parameters(&self, function: &Item) -> Vec<Tokens> {
        let mut parameters = self.split_types(self.inside(self.parameter_list(function)));
        parameters
            .retain(|parameter| !parameter.clone().take(4).any(|at| self.is_word(at, "self")));
        parameters
    }

    pub(super) fn has_receiver(&self, function: &Item) -> bool {
        self.inside(self.parameter_list(function)).take(4).any(|at| self.is_word(at, "self"))
    }

    pub(super) fn return_type(&self, function: &Item) -> Option<Tokens> {
        let arrow = self.next(self.parameter_list(function));
        let header = arrow + 2..function.body.as_ref()?.start - 1;
        let end = self.level(header.clone()).find(|&at| self.is_word(at, "where"));
        self.is_pair(arrow, b"->").then_some(header.start..end.unwrap_or(header.end))
    }

    /// Whether `name` is declared in the angle brackets of a function, struct or impl.
    pub(super) fn is_type_parameter(&self, item: &Item, name: &str) -> bool {
        let mut header = item.tokens.start..item.name;
        let keyword = header.find(|&at| self.is_word(at, "impl")).unwrap_or(item.name);
        self.type_arguments(keyword + 1).iter().any(|parameter| self.is_word(parameter.start, name))
    }

    /// The `>` that closes the `<` at `open`.
    fn angle_end(&self, open: usize) -> Option<usize> {
        self.is(open, b'<').then_some(())?;
        let mut depth = 0;
        self.level(open..self.group_of(open).end).take(256).find(|&at| {
            depth += self.angle_step(at);
            depth == 0
        })
    }

    fn angle_step(&self, at: usize) -> i32 {
        i32::from(self.is(at, b'<'))
            - i32::from(self.is(at, b'>') && !self.is_pair(at.wrapping_sub(1), b"->"))
    }

    /// What stands between the `<` at `open` and its `>`; nothing for any other token.
    pub(super) fn type_arguments(&self, open: usize) -> Vec<Tokens> {
        self.angle_end(open).map_or(Vec::new(), |end| self.split_types(open + 1..end))
    }

    /// A list of types, fields or parameters, cut at the commas outside angle brackets.
    pub(super) fn split_types(&self, tokens: Tokens) -> Vec<Tokens> {
        let (mut parts, mut start, mut depth) = (Vec::new(), tokens.start, 0);
        for at in self.level(tokens.clone()) {
            depth += self.angle_step(at);
            if depth == 0 && self.is(at, b',') {
                parts.push(start..at);
                start = at + 1;
            }
        }
        parts.push(start..tokens.end);
        parts.retain(|part| !part.is_empty());
        parts
    }
}
