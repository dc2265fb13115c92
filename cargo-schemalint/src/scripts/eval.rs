//! Evaluates string expressions as far as they are known before the script runs.

use schemalint_core::text::Text;

use super::names::{How, Write};
use super::placeholders::{self, Slot, Template};
use super::tree::{Field, Id, Kind};
use super::{Language, Script};

/// How deep expressions and variables are followed. It also ends cycles.
const MAX_DEPTH: usize = 48;
/// How many expressions, and how many bytes, one string may be made of.
const MAX_STEPS: usize = 4096;
const MAX_LENGTH: usize = 4 << 20;
const MAX_VARIANTS: usize = 12;

/// Methods that give their receiver's text, and functions that give their argument's.
const SAME_AS_RECEIVER: &[&str] = &["strip", "lstrip", "rstrip", "trim", "trimStart", "trimEnd"];
const SAME_AS_ARGUMENT: &[&str] =
    &["dedent", "cleandoc", "SQL", "TrimSpace", "stripIndent", "oneLine"];

pub(super) struct Evaluator<'a> {
    script: &'a Script,
    /// Which way to go at each condition; with `None`, what depends on one is a hole.
    choice: Option<usize>,
    /// The most ways that any condition had.
    choices: usize,
    depth: usize,
    steps: usize,
}

/// What `evaluate` gives for certain, and with its conditions decided in different ways.
pub(super) fn values<'a>(
    script: &'a Script,
    evaluate: impl Fn(&mut Evaluator<'a>) -> Text,
) -> (Text, Vec<Text>) {
    let mut evaluator = Evaluator { script, choice: None, choices: 0, depth: 0, steps: 0 };
    let certain = evaluate(&mut evaluator);
    let mut variants = Vec::new();
    while variants.len() < evaluator.choices.min(MAX_VARIANTS) {
        (evaluator.choice, evaluator.steps) = (Some(variants.len()), 0);
        variants.push(evaluate(&mut evaluator));
    }
    (certain, variants)
}

/// Whether a node makes a string of its own, and does not merely pass one on.
pub(super) fn makes_text(script: &Script, id: Id) -> bool {
    match script.kind(id) {
        Kind::Literal | Kind::Adjacent => true,
        Kind::Binary => matches!(script.operator(id), "+" | "%"),
        Kind::Call => {
            let name = script.callee(id);
            matches!(name, "format" | "Sprintf" | "join" | "Join")
                || SAME_AS_RECEIVER.contains(&name)
                || SAME_AS_ARGUMENT.contains(&name)
        }
        _ => false,
    }
}

impl Evaluator<'_> {
    pub fn value(&mut self, id: Id) -> Text {
        let (script, id) = (self.script, self.script.unwrapped(id));
        self.steps += 1;
        if self.depth >= MAX_DEPTH || self.steps > MAX_STEPS {
            return self.hole(id);
        }
        self.depth += 1;
        let text = match script.kind(id) {
            Kind::Literal => Some(self.literal(id)),
            Kind::Word => script
                .source
                .text
                .get(script.span(id))
                .map(|_| Text::verbatim(&script.source, script.span(id))),
            Kind::Adjacent => Some(self.joined(script.children(id))),
            Kind::Binary => self.binary(id),
            Kind::Conditional => self.branch(id).map(|branch| self.value(branch)),
            Kind::Interpolation => self.interpolation(id),
            Kind::Substitution => {
                let is_cat = script
                    .text(id)
                    .trim_start_matches(['$', '(', '`', ' ', '\n'])
                    .starts_with("cat");
                script.heredoc_in(id).filter(|_| is_cat).map(|body| self.value(body))
            }
            Kind::Name | Kind::Member => {
                self.written(id).map(|(first, later)| self.grown(first, later, id))
            }
            Kind::Call => self.call(id),
            _ => None,
        };
        self.depth -= 1;
        text.filter(|text| text.as_str().len() <= MAX_LENGTH).unwrap_or_else(|| self.hole(id))
    }

    /// The value of `first` once `later` has added to it, as seen from `at`.
    pub fn grown(&mut self, first: Id, later: &[Write], at: Id) -> Text {
        let mut text = self.value(first);
        for (write, is_taken) in self.additions(later, at) {
            match write.value.filter(|_| is_taken) {
                Some(value) => text.append(self.value(value)),
                None => text.push_hole(&self.script.source, self.script.span(write.at)),
            }
        }
        text
    }

    /// The writes that add to a value, each with whether it is known to run. The first choice takes
    /// all that are conditional, and each later choice takes one.
    fn additions<'w>(&mut self, writes: &'w [Write], at: Id) -> Vec<(&'w Write, bool)> {
        let (mut taken, mut conditional) = (Vec::new(), 0);
        for write in writes.iter().filter(|write| matches!(write.how, How::Extend | How::Push)) {
            let is_certain = self.script.always_precedes(write.at, at);
            conditional += usize::from(!is_certain);
            if is_certain || self.choice.is_none_or(|choice| choice == 0 || choice == conditional) {
                taken.push((write, is_certain || self.choice.is_some()));
            }
        }
        self.choices = self.choices.max(conditional + usize::from(conditional > 1));
        taken
    }

    fn hole(&self, id: Id) -> Text {
        let mut text = Text::default();
        text.push_hole(&self.script.source, self.script.span(id));
        text
    }

    fn choose<T: Copy>(&mut self, ways: &[T]) -> Option<T> {
        if let [only] = ways {
            return Some(*only);
        }
        self.choices = self.choices.max(ways.len());
        ways.get(self.choice?.checked_rem(ways.len())?).copied()
    }

    fn branch(&mut self, id: Id) -> Option<Id> {
        let (_, branches) = self.script.sides(id)?;
        self.choose(&branches)
    }

    fn joined(&mut self, parts: impl Iterator<Item = Id>) -> Text {
        parts.fold(Text::default(), |mut text, part| {
            text.append(self.value(part));
            text
        })
    }

    fn literal(&mut self, id: Id) -> Text {
        let script = self.script;
        let ((mut rest, escapes), mut text) = (script.contents(id), Text::default());
        for part in script
            .children(id)
            .filter(|&part| matches!(script.kind(part), Kind::Interpolation | Kind::Substitution))
        {
            // The shell's grammar counts the blanks before an expansion as part of it.
            let start = script.span(part).end - script.text(part).trim_start().len();
            script.decode(rest.start..start, escapes, &mut text);
            text.append(self.value(part));
            rest.start = script.span(part).end;
        }
        script.decode(rest, escapes, &mut text);
        text
    }

    fn interpolation(&mut self, id: Id) -> Option<Text> {
        let script = self.script;
        let mut inner = script.children(id);
        let value = inner.next().filter(|_| inner.next().is_none())?;
        let text = self.value(value);
        // A tag sends what is put into its template as a parameter, unless that is tagged SQL too.
        let is_tagged = |literal: Id| script.nodes[literal].field == Field::Arguments;
        let is_fragment = || {
            let start = text.origin(0..0).map(|(_, span)| script.node_at(span.start));
            let literal = start.and_then(|start| script.enclosing(start, Kind::Literal));
            literal.is_some_and(|literal| is_tagged(literal) && !script.contains(literal, id))
        };
        (!script.parent(id).is_some_and(is_tagged) || is_fragment()).then_some(text)
    }

    fn binary(&mut self, id: Id) -> Option<Text> {
        let script = self.script;
        let (mut left, mut parts) = (id, Vec::new());
        while script.kind(left) == Kind::Binary && script.operator(left) == "+" {
            parts.push(script.children(left).last()?);
            left = script.children(left).next()?;
        }
        if !parts.is_empty() {
            return Some(self.joined(std::iter::once(left).chain(parts.into_iter().rev())));
        }
        let template = script.children(id).next().filter(|_| script.operator(id) == "%")?;
        let values = script.unwrapped(script.children(id).last()?);
        let is_many = script.kind(values) == Kind::List || script.text(values).starts_with('{');
        let arguments: Vec<Id> =
            if is_many { script.children(values).collect() } else { vec![values] };
        Some(self.formatted(template, Template::Percent, &arguments))
    }

    fn formatted(&mut self, template: Id, form: Template, arguments: &[Id]) -> Text {
        let (script, template) = (self.script, self.value(template));
        placeholders::fill(&template, form, |slot| {
            let is_named = |&argument: &Id, name: &str| {
                let key = script
                    .child(argument, Field::Target)
                    .filter(|_| script.kind(argument) == Kind::Pair);
                key.is_some_and(|key| script.text(key).trim_matches(['"', '\'']) == name)
            };
            let argument = match slot {
                Slot::Position(index) => *arguments.get(index)?,
                Slot::Name(name) => {
                    script.child(*arguments.iter().find(|it| is_named(it, name))?, Field::Value)?
                }
            };
            Some(self.value(argument))
        })
    }

    fn call(&mut self, id: Id) -> Option<Text> {
        let script = self.script;
        let (name, receiver, arguments) =
            (script.callee(id), script.receiver(id), script.arguments(id));
        let is_python = script.language == Language::Python;
        match (name, &arguments[..]) {
            ("format", _) if is_python => {
                Some(self.formatted(receiver?, Template::Braces, &arguments))
            }
            ("format" | "Sprintf", [template, rest @ ..]) => {
                Some(self.formatted(*template, Template::Percent, rest))
            }
            ("join", [list]) if is_python => self.join(*list, receiver?),
            ("join", [separator]) => self.join(receiver?, *separator),
            ("Join", [list, separator]) => self.join(*list, *separator),
            _ if SAME_AS_RECEIVER.contains(&name) => Some(self.value(receiver?)),
            (_, [only])
                if SAME_AS_ARGUMENT.contains(&name)
                    || script.nodes[*only].field == Field::Arguments =>
            {
                Some(self.value(*only))
            }
            _ => None,
        }
    }

    fn join(&mut self, list: Id, separator: Id) -> Option<Text> {
        let (separator, mut text) = (self.value(separator), Text::default());
        for (index, item) in self.items(list)?.into_iter().enumerate() {
            if index > 0 {
                text.append(separator.clone());
            }
            text.append(item.map(|item| self.value(item)).unwrap_or_else(|| self.hole(list)));
        }
        Some(text)
    }

    /// The items of a list; `None` for each that is not known.
    fn items(&mut self, id: Id) -> Option<Vec<Option<Id>>> {
        let (script, id) = (self.script, self.script.unwrapped(id));
        let listed = |list: Id| {
            let list = script.unwrapped(list);
            (script.kind(list) == Kind::List)
                .then(|| script.children(list).map(Some).collect::<Vec<_>>())
        };
        let writes = self.writes(id);
        let Some((first, later)) = writes.split_first() else { return listed(id) };
        let mut items =
            first.value.map_or(Some(Vec::new()), listed).filter(|_| first.how == How::Set)?;
        if later.iter().any(|write| write.how == How::Set) {
            return None;
        }
        for (write, is_taken) in self.additions(later, id) {
            match write.value.filter(|_| is_taken) {
                Some(more) if write.how == How::Extend => {
                    items.extend(listed(more).unwrap_or(vec![None]))
                }
                item => items.push(item),
            }
        }
        Some(items)
    }

    /// The value that a variable was last given, and the writes after that.
    fn written<'s>(&mut self, id: Id) -> Option<(Id, &'s [Write])>
    where
        Self: 's,
    {
        let writes = self.writes(id);
        let starts =
            (0..writes.len()).filter(|&index| matches!(writes[index].how, How::Set | How::Each));
        let index = self.choose(&starts.collect::<Vec<_>>())?;
        let mut value = writes[index].value?;
        if writes[index].how == How::Each {
            let items = self.items(value)?;
            value = self.choose(&items)??;
        }
        Some((value, &writes[index + 1..]))
    }

    fn writes<'s>(&self, id: Id) -> &'s [Write]
    where
        Self: 's,
    {
        let script = self.script;
        let owner = script.children(id).next().map_or("", |owner| script.text(owner));
        let is_own =
            matches!(owner, "self" | "cls" | "this") || owner.starts_with(char::is_uppercase);
        match (script.kind(id), script.member_writes(script.last_name(id))) {
            (Kind::Name, _) => script.writes_before(script.text(id), id),
            (Kind::Member, only @ [_]) if is_own => only,
            _ => &[],
        }
    }
}
