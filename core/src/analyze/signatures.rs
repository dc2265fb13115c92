//! The tables of built-in functions and operators.
//!
//! Each is a line of a file in `data/`: `names(parameters) result flags`.
//! - A type is an engine's name, `any`, `T` or `T[]` for one that the arguments decide, or `word`
//!   for a keyword such as `DAY`. `a|b` makes an overload of each, and `=` as the result is the
//!   type that was chosen there.
//! - `?` after a parameter makes it optional, and `...` repeats it. `?` as the result is unknown.
//! - The result is NULL only if an argument is (`strict`), if all are (`first`), `never`, or else
//!   at any time (`maybe`). An aggregate that is `filled` is only NULL over no rows. With none of
//!   these flags that is unknown.
//! - `aggregate`, `window` and `set` are kinds of function. `closed` says that the engine has no
//!   other overload for the core types.
//! - Of overloads that fit equally well, the first is taken.

use foldhash::HashMap;

pub(super) struct Signatures(HashMap<&'static str, Vec<Signature>>);

#[derive(Debug, Clone)]
pub(super) struct Signature {
    parameters: Vec<&'static str>,
    required: usize,
    repeats: bool,
    pub result: &'static str,
    pub nulls: Nulls,
    pub kind: Kind,
    pub closed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Nulls {
    Strict,
    First,
    Never,
    Filled,
    Maybe,
    Unknown,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Scalar,
    Aggregate,
    Window,
    Set,
}

impl Signatures {
    pub(super) fn read(text: &'static str) -> Self {
        let mut all: HashMap<_, Vec<_>> = HashMap::default();
        for line in text.lines().filter(|line| !line.starts_with("# ")) {
            let Some((names, rest)) = line.split_once('(') else { continue };
            let overloads = overloads(rest);
            for name in names.split(' ') {
                all.entry(name).or_default().extend(overloads.iter().cloned());
            }
        }
        Self(all)
    }

    pub(super) fn named(&self, name: &str) -> &[Signature] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }
}

/// Reads what follows the names of a line. The alternatives of all parameters go in step.
fn overloads(text: &'static str) -> Vec<Signature> {
    let (list, rest) = text.split_once(") ").unwrap_or_default();
    let written: Vec<_> = list.split(", ").filter(|it| !it.is_empty()).collect();
    let (result, flags) = rest.split_once(' ').unwrap_or((rest, ""));
    let has = |flag: &str| flags.split(' ').any(|it| it == flag);
    let nulls = [
        ("strict", Nulls::Strict),
        ("first", Nulls::First),
        ("never", Nulls::Never),
        ("filled", Nulls::Filled),
        ("maybe", Nulls::Maybe),
    ];
    let kinds = [("aggregate", Kind::Aggregate), ("window", Kind::Window), ("set", Kind::Set)];
    let count = written.iter().map(|it| it.split('|').count()).max().unwrap_or(1);
    let overload = |index: usize| {
        let choose = |text: &'static str| {
            let text = text.trim_end_matches(['?', '.']);
            text.split('|').nth(index).unwrap_or(text)
        };
        let chosen = || written.iter().find(|it| it.contains('|')).map_or("?", |it| choose(it));
        let mut parameters: Vec<_> = written.iter().map(|it| choose(it)).collect();
        parameters.iter_mut().filter(|it| **it == "=").for_each(|it| *it = chosen());
        Signature {
            parameters,
            required: written.iter().filter(|it| !it.contains('?')).count(),
            repeats: list.ends_with("..."),
            result: if result == "=" { chosen() } else { result },
            nulls: nulls.iter().find(|(flag, _)| has(flag)).map_or(Nulls::Unknown, |it| it.1),
            kind: kinds.iter().find(|(flag, _)| has(flag)).map_or(Kind::Scalar, |it| it.1),
            closed: has("closed"),
        }
    };
    (0..count).map(overload).collect()
}

impl Signature {
    pub(super) fn takes(&self, count: usize) -> bool {
        count >= self.required && (self.repeats || count <= self.parameters.len())
    }

    pub(super) fn parameter(&self, index: usize) -> &'static str {
        self.parameters.get(index).or(self.parameters.last()).copied().unwrap_or("any")
    }
}
