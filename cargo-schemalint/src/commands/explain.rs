//! `explain`: the rules and their manuals.

use std::fmt::Write;

use anyhow::anyhow;
use schemalint_core::rules::Rule;

use crate::Outcome;
use crate::cli::{Format, Options};
use crate::output::{self, severity_name};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A rule's code or name; without one, the rules are listed
    code: Option<String>,
}

pub fn run(options: &Options, args: &Args) -> anyhow::Result<Outcome> {
    let format = options.format.require(&[Format::Text, Format::Markdown])?;
    let mut rules = Rule::ALL.to_vec();
    rules.sort_by_key(|rule| (rule.family() != "QL", rule.code()));
    let text = match (&args.code, format) {
        (Some(code), _) => manual(Rule::find(code).ok_or_else(|| anyhow!(Rule::unknown(code)))?),
        (None, Format::Markdown) => page(&rules)?,
        (None, _) => rules
            .iter()
            .map(|rule| format!("{}  {:<28}{}\n", rule.code(), rule.name(), summary(*rule)))
            .collect(),
    };
    output::print(&text)?;
    Ok(Outcome::Green)
}

/// The first paragraph of a rule's manual.
pub fn summary(rule: Rule) -> String {
    rule.manual().lines().take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

fn manual(rule: Rule) -> String {
    format!(
        "# {} {}\n\nDefault: {}.\n\n{}",
        rule.code(),
        rule.name(),
        severity_name(rule.severity()),
        rule.manual()
    )
}

/// Every manual on one page, under a table of the rules.
fn page(rules: &[Rule]) -> Result<String, std::fmt::Error> {
    let mut page =
        "# Rules\n\nThis page is the output of `cargo schemalint explain --format markdown`.\n\n"
            .to_owned();
    page += "| Code | Name | Default | Finding |\n|---|---|---|---|\n";
    for rule in rules {
        let (code, name) = (rule.code(), rule.name());
        writeln!(
            page,
            "| {code} | [{name}](#{}-{name}) | {} | {} |",
            code.to_lowercase(),
            severity_name(rule.severity()),
            summary(*rule)
        )?;
    }
    for rule in rules {
        writeln!(page, "\n#{}", manual(*rule).trim_end().replace("\n## ", "\n### "))?;
    }
    Ok(page)
}
