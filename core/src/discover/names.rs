//! Names for discovered databases, from what tells each apart from the others.

use super::database::Plan;
use crate::words;
use crate::workspace::Workspace;

/// Words of a path that say nothing of which database it is.
const GENERIC: &[&str] = &[
    "src", "crates", "lib", "mod", "main", "rs", "sql", "db", "database", "schema*", "migrat*",
    "upgrad*", "create", "init", "tables", "yaml", "yml",
];

/// Names each plan that the config did not. A workspace's only database is `main`.
pub(super) fn assign(plans: &mut [Plan], workspace: &Workspace) {
    let count = plans.iter().filter(|plan| !plan.is_other).count();
    for index in 0..plans.len() {
        if !plans[index].name.is_empty() {
            continue;
        }
        let plan = &plans[index];
        let base = if count == 1 && !plan.is_other {
            "main".to_owned()
        } else {
            describe(plan, plans, workspace)
        };
        let numbered =
            (1..).map(|number| if number == 1 { base.clone() } else { format!("{base}-{number}") });
        let free = numbered.into_iter().find(|name| plans.iter().all(|other| other.name != *name));
        plans[index].name = free.unwrap_or(base);
    }
}

fn describe(plan: &Plan, all: &[Plan], workspace: &Workspace) -> String {
    let package = plan.package.map(|package| &workspace.packages[package]);
    let mut parts: Vec<String> = Vec::new();
    let others = || all.iter().filter(|other| !other.is_other && !std::ptr::eq(*other, plan));
    if others().any(|other| other.package != plan.package) {
        parts.extend(package.map(|package| package.name.clone()));
    }
    if others().any(|other| other.package == plan.package) || parts.is_empty() {
        let path = plan.sources.first().map_or("", |path| {
            &path[package.map_or(0, |package| package.folder.len()).min(path.len())..]
        });
        let is_everywhere = |word: &str| {
            let mut siblings = others().filter(|other| other.package == plan.package).peekable();
            siblings.peek().is_some()
                && siblings.all(|other| {
                    other.sources.first().is_some_and(|path| words::has_any(path, &[word]))
                })
        };
        parts.extend(
            words::split(path)
                .filter(|word| !words::has_any(word, GENERIC) && !is_everywhere(word))
                .map(str::to_lowercase),
        );
    }
    if parts.is_empty() { "main".to_owned() } else { parts.join("-") }
}
