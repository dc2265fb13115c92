//! Where each name is mentioned, and what is put into it.

use std::collections::HashMap;

use super::tree::{Field, Id, Kind};
use super::{Language, Script};

/// How many writes to one name are followed.
const MAX_WRITES: usize = 256;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum How {
    Set,
    /// More text, or more items, at its end.
    Extend,
    /// One more item.
    Push,
    /// It takes each item of the value in turn.
    Each,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Write {
    pub how: How,
    /// The assignment, call or loop header that writes.
    pub at: Id,
    /// `None` where it cannot be told.
    pub value: Option<Id>,
}

#[derive(Debug, Default)]
pub(super) struct Names {
    mentions: HashMap<Box<str>, Vec<Id>>,
    /// By name, and then by function; the file itself is the node 0.
    variables: HashMap<Box<str>, HashMap<Id, Vec<Write>>>,
    /// Of objects and classes.
    members: HashMap<Box<str>, Vec<Write>>,
}

impl Names {
    pub fn of(script: &Script) -> Self {
        let mut names = Self::default();
        for id in 0..script.nodes.len() {
            if script.kind(id) == Kind::Name {
                match names.mentions.get_mut(script.text(id)) {
                    Some(known) => known.push(id),
                    None => drop(names.mentions.insert(script.text(id).into(), vec![id])),
                }
            }
            for (target, write) in writes(script, id) {
                let is_owner =
                    |&outer: &Id| matches!(script.kind(outer), Kind::Function | Kind::Class);
                let owner = script.ancestors(id).find(is_owner).unwrap_or(0);
                let name: Box<str> = script.last_name(target).into();
                let is_member = script.kind(script.unwrapped(target)) == Kind::Member
                    || script.kind(id) == Kind::Pair;
                if is_member || script.kind(owner) == Kind::Class {
                    names.members.entry(name.clone()).or_default().push(write);
                }
                if !is_member {
                    names.variables.entry(name).or_default().entry(owner).or_default().push(write);
                }
            }
        }
        names
    }
}

/// What the node writes, and to which names.
fn writes(script: &Script, id: Id) -> Vec<(Id, Write)> {
    let write = |how, value| Write { how, at: id, value };
    let target = || script.child(id, Field::Target);
    match script.kind(id) {
        Kind::Assignment => target().map_or_else(Vec::new, |target| assigned(script, id, target)),
        Kind::Pair => target()
            .map(|key| (key, write(How::Set, script.child(id, Field::Value))))
            .into_iter()
            .collect(),
        Kind::Function => {
            target().map(|name| (name, write(How::Set, Some(id)))).into_iter().collect()
        }
        Kind::Loop => {
            // Go keeps both in a `range` clause, whose last name is the item.
            let header = if target().is_some() { Some(id) } else { script.children(id).next() };
            let pair = header.and_then(|header| {
                script.child(header, Field::Target).zip(script.child(header, Field::Value))
            });
            let each =
                pair.filter(|_| header.is_some_and(|header| script.kind(header) != Kind::Binary));
            each.map_or_else(Vec::new, |(names, items)| {
                let write = Write { how: How::Each, at: items, value: Some(items) };
                targets(script, names).into_iter().map(|name| (name, write)).collect()
            })
        }
        Kind::Call => {
            let how = match script.callee(id) {
                "append" | "push" => How::Push,
                "extend" | "WriteString" => How::Extend,
                "remove" | "pop" | "splice" | "shift" | "clear" | "Reset" => How::Set,
                _ => return Vec::new(),
            };
            let value = script.arguments(id).first().copied().filter(|_| how != How::Set);
            script.receiver(id).map(|receiver| (receiver, write(how, value))).into_iter().collect()
        }
        Kind::Command if script.callee(id) == "read" => {
            let outer = script.parent(id).filter(|&outer| script.kind(outer) == Kind::Plumbing);
            let name = script.children(id).last().filter(|&last| script.kind(last) == Kind::Word);
            let body = outer.and_then(|outer| script.heredoc_in(outer));
            name.map(|name| (name, write(How::Set, body))).into_iter().collect()
        }
        _ => Vec::new(),
    }
}

fn assigned(script: &Script, id: Id, target: Id) -> Vec<(Id, Write)> {
    let (names, value) = (targets(script, target), script.child(id, Field::Value));
    let write = |how, value| Write { how, at: id, value };
    if let ([name], Some(value)) = (&names[..], value.map(|value| script.unwrapped(value))) {
        let arguments = script.arguments(value);
        let is_append = script.language == Language::Go && script.callee(value) == "append";
        return match arguments.split_first() {
            Some((&list, items)) if is_append && script.text(list) == script.text(*name) => {
                items.iter().map(|&item| (*name, write(How::Push, Some(item)))).collect()
            }
            _ if script.operator(id) == "+=" => vec![(*name, write(How::Extend, Some(value)))],
            _ => vec![(*name, write(How::Set, Some(value)))],
        };
    }
    let values = value.map_or_else(Vec::new, |value| match script.kind(value) {
        Kind::Wrapper | Kind::List => script.children(value).collect(),
        _ => vec![value],
    });
    // Each of several names has its own value, or is one part of what a call gives.
    let call = values
        .first()
        .copied()
        .filter(|&only| values.len() == 1 && script.kind(script.unwrapped(only)) == Kind::Call);
    let own = |index: usize| values.get(index).copied().filter(|_| values.len() == names.len());
    names
        .iter()
        .enumerate()
        .map(|(index, &name)| (name, write(How::Set, own(index).or(call))))
        .collect()
}

/// The names and members on the left of an assignment. An entry of a map is neither.
fn targets(script: &Script, id: Id) -> Vec<Id> {
    let is_name = |&id: &Id| matches!(script.kind(id), Kind::Name | Kind::Member);
    match script.text(id) {
        _ if is_name(&id) => vec![id],
        text if text.ends_with(']') && !text.starts_with('[') => Vec::new(),
        _ => script.children(id).filter(is_name).collect(),
    }
}

impl Script {
    pub(super) fn mentions(&self, name: &str) -> &[Id] {
        self.names.mentions.get(name).map_or(&[], Vec::as_slice)
    }

    /// The writes to a variable, in the innermost function around `at` that has the name.
    pub(super) fn writes(&self, name: &str, at: Id) -> &[Write] {
        let Some(owners) = self.names.variables.get(name) else { return &[] };
        let functions =
            self.ancestors(at).filter(|&id| matches!(self.kind(id), Kind::Function | Kind::Class));
        for owner in functions.chain([0]) {
            let is_parameter =
                |list: Id| (list..self.nodes[list].end).any(|id| self.text(id) == name);
            match owners.get(&owner) {
                Some(writes) => return writes,
                None if self.child(owner, Field::Parameters).is_some_and(is_parameter) => break,
                None => {}
            }
        }
        &[]
    }

    /// The writes that may have given a variable the value it has at `at`, oldest first.
    pub(super) fn writes_before(&self, name: &str, at: Id) -> &[Write] {
        let all = self.writes(name, at);
        let function = |id: Id| self.enclosing(id, Kind::Function);
        // Code in a function runs after all that stands outside it.
        let is_outer = all.first().is_some_and(|first| function(first.at) != function(at));
        let done = if is_outer {
            all
        } else {
            &all[..all.partition_point(|write| self.nodes[write.at].end <= at)]
        };
        let done = &done[done.len().saturating_sub(MAX_WRITES)..];
        let replaces = |write: &Write| {
            matches!(write.how, How::Set | How::Each) && self.always_precedes(write.at, at)
        };
        &done[done.iter().rposition(replaces).unwrap_or(0)..]
    }

    pub(super) fn member_writes(&self, name: &str) -> &[Write] {
        self.names.members.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether `earlier` has run whenever `later` does.
    pub(super) fn always_precedes(&self, earlier: Id, later: Id) -> bool {
        let is_block = |&id: &Id| {
            matches!(
                self.kind(id),
                Kind::Block | Kind::If | Kind::Elif | Kind::Else | Kind::Loop | Kind::Binary
            )
        };
        self.ancestors(earlier).find(is_block).is_none_or(|block| self.contains(block, later))
    }

    /// The text of the heredoc within a node.
    pub(super) fn heredoc_in(&self, id: Id) -> Option<Id> {
        let heredoc = self.descendants(id).find(|&inner| self.kind(inner) == Kind::Heredoc)?;
        self.children(heredoc).filter(|&child| self.kind(child) == Kind::Literal).last()
    }
}
