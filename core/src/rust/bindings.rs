//! From a name to the `let`, constant or macro that it means.

use super::code::Code;
use super::items::{Item, ItemKind};
use super::syntax::{Syntax, Tokens};
use crate::files;

/// `let [mut] name [: Type] = value;`
#[derive(Debug, Clone)]
pub struct Local {
    pub name: usize,
    pub value: Tokens,
    pub is_mutable: bool,
}

impl Syntax {
    /// The `let` that starts at `keyword`, where it binds one plain name.
    pub fn local_at(&self, keyword: usize) -> Option<Local> {
        self.is_word(keyword, "let").then_some(())?;
        let is_mutable = self.is_word(keyword + 1, "mut");
        let name = keyword + 1 + usize::from(is_mutable);
        let is_plain =
            self.is(name + 1, b'=') || (self.is(name + 1, b':') && !self.is_pair(name + 1, b"::"));
        if self.ident(name).is_none() || !is_plain {
            return None;
        }
        let group = self.group_of(keyword);
        let end = self.level(name..group.end).find(|&at| self.is(at, b';'))?;
        let equals = self.level(name..end).find(|&at| self.is(at, b'='))?;
        Some(Local { name, value: equals + 1..end, is_mutable })
    }

    /// The `let` whose value holds the token `at`.
    pub fn local_around(&self, at: usize) -> Option<Local> {
        let keyword = self
            .before(at)
            .take(256)
            .take_while(|&token| !self.is(token, b';'))
            .find(|&token| self.is_word(token, "let"))?;
        self.local_at(keyword).filter(|local| local.value.contains(&at))
    }

    /// The `let` that `name` means at the token `at`. A parameter or a pattern gives `None`.
    pub fn local(&self, name: &str, at: usize) -> Option<Local> {
        // No function that people write is longer, and a generated one must not take quadratic time.
        const REACH: usize = 8192;
        let scope = self.scope(at)?.tokens.start.max(at.saturating_sub(REACH));
        let mentions: Vec<usize> = self.mentions(name, scope..at).collect();
        for &mention in mentions.iter().rev() {
            let keyword = mention.wrapping_sub(if self.is_word(mention.wrapping_sub(1), "mut") {
                2
            } else {
                1
            });
            match self.local_at(keyword) {
                Some(local) if self.group_of(keyword).contains(&at) && local.value.end < at => {
                    return Some(local);
                }
                None if self.is_pattern(mention) => return None,
                _ => {}
            }
        }
        None
    }

    /// Whether the name at `at` may be bound here, by a closure, loop, match arm or `let` pattern.
    fn is_pattern(&self, at: usize) -> bool {
        let is_patternish = |&open: &usize| {
            !self.is(open, b'{')
                || self
                    .ident(open.wrapping_sub(1))
                    .is_some_and(|name| name.starts_with(char::is_uppercase))
        };
        let outer = self.ancestors(at).take_while(is_patternish);
        std::iter::once(at).chain(outer).any(|token| {
            let mut earlier = self.before(token).take(24).take_while(|&other| {
                !self.is(other, b';')
                    && !self.is(other, b'=')
                    && !self.is_word(other, "in")
                    && !self.is(other, b'{')
            });
            let next = self.next(token);
            self.is_pair(next, b"=>")
                || self.is(next, b'|')
                || self.is(token.wrapping_sub(1), b'|')
                || earlier.any(|other| matches!(self.text(other), "let" | "for"))
        })
    }

    /// The later uses of a local, up to the end of its block or the next `let` of its name.
    pub fn uses(&self, local: &Local) -> impl Iterator<Item = usize> {
        let block = self.parent(local.name);
        let mut hidden = 0..0;
        let rest = local.value.end..self.group_of(local.name).end;
        let visible = self.mentions(self.text(local.name), rest).map_while(move |at| {
            let keyword = at - if self.is_word(at - 1, "mut") { 2 } else { 1 };
            if let Some(other) = self.local_at(keyword).filter(|_| !hidden.contains(&at)) {
                let end = if self.parent(at) == block { usize::MAX } else { self.group_of(at).end };
                hidden = other.value.end..end;
                return Some(None);
            }
            if hidden.contains(&at) {
                return (hidden.end != usize::MAX).then_some(None);
            }
            let is_label = self.is(at + 1, b':') && !self.is_pair(at + 1, b"::");
            Some((!is_label && !self.is(at - 1, b'.')).then_some(at))
        });
        visible.flatten()
    }
}

impl Code {
    /// The constant, macro or function that `name` means at the token `at` of `file`, where only
    /// one can be meant. `qualifier` is the name before its `::`.
    pub fn item(
        &self,
        kind: ItemKind,
        name: &str,
        qualifier: Option<&str>,
        file: usize,
        at: usize,
    ) -> Option<(usize, &Item)> {
        let here = self.files[file].syntax();
        let named = |index: usize| {
            let syntax = self.files[index].syntax();
            let is_declaration = move |&token: &usize| {
                matches!(
                    syntax.text(token.wrapping_sub(1)),
                    "const" | "static" | "ref" | "fn" | "!"
                )
            };
            let declared = syntax.mentions(name, syntax.all()).filter(is_declaration);
            declared
                .filter_map(move |token| {
                    syntax
                        .items_around(token)
                        .next()
                        .filter(|item| item.kind == kind && item.name == token)
                })
                .map(move |item| (index, item))
        };
        let owner = |&(index, item): &(usize, &Item)| {
            item.parent.map(|parent| &self.files[index].syntax().items[parent])
        };
        let qualifier = match qualifier {
            Some("Self") => Some(
                here.text(here.items_around(at).find(|item| item.kind == ItemKind::Impl)?.name),
            ),
            other => other.filter(|name| !matches!(*name, "self" | "super" | "crate")),
        };
        if qualifier.is_none() {
            let is_visible = |found: &(usize, &Item)| {
                owner(found).is_none_or(|owner| {
                    owner.kind != ItemKind::Impl
                        && (owner.tokens.contains(&at) || kind == ItemKind::Macro)
                })
            };
            let visible: Vec<_> = named(file).filter(is_visible).collect();
            if let Some(innermost) = visible.iter().map(|(_, item)| item.parent).max() {
                return only(visible.into_iter().filter(|(_, item)| item.parent == innermost));
            }
        }
        let others = if kind == ItemKind::Function {
            std::slice::from_ref(&file)
        } else {
            self.declaring(name)
        };
        let is_meant = |found: &(usize, &Item)| {
            let (other, owner) = (&self.files[found.0], owner(found));
            let home = match owner {
                Some(owner) if owner.kind == ItemKind::Function => return false,
                Some(owner) => other.syntax().text(owner.name),
                None => module_name(&other.source.path),
            };
            let is_associated = owner.is_some_and(|owner| owner.kind == ItemKind::Impl);
            match qualifier {
                Some(qualifier) => home == qualifier || (!is_associated && home == "lib"),
                None => !is_associated,
            }
        };
        let found: Vec<_> =
            others.iter().take(64).flat_map(|&index| named(index)).filter(is_meant).collect();
        let imports = |&(index, _): &(usize, &Item)| {
            let module = module_name(&self.files[index].source.path);
            here.mentions(name, here.all()).any(|token| {
                here.ancestors(token)
                    .chain([token])
                    .any(|part| here.is_word(part.wrapping_sub(3), module))
            })
        };
        only(found.iter().copied())
            .or_else(|| only(found.iter().copied().filter(|found| found.0 == file)))
            .or_else(|| only(found.iter().copied().filter(imports)))
            .or_else(|| {
                only(
                    found
                        .iter()
                        .copied()
                        .filter(|found| self.files[found.0].package == self.files[file].package),
                )
            })
    }
}

fn only<T>(mut values: impl Iterator<Item = T>) -> Option<T> {
    values.next().filter(|_| values.next().is_none())
}

/// The name of the module that a file holds.
pub fn module_name(path: &str) -> &str {
    match files::file_name(path).trim_end_matches(".rs") {
        "mod" => files::file_name(files::parent(path)),
        name => name,
    }
}
