//! Plans, reports and proofs as text.

use indicatif::DecimalBytes;
use schemalint_runtime::{DropMode, Plan, Proof, Report, Scope, Step, Verdict};

use crate::cli::Options;
use crate::output::{count, plain};

pub fn plan(plan: &Plan, options: &Options) -> String {
    let mut lines = steps(&plan.steps);
    for refusal in &plan.refusals {
        lines.extend([
            format!("refused: {}", refusal.message),
            format!("   help: {}", refusal.help),
        ]);
    }
    if !options.quiet {
        lines.extend(notes(&plan.notes));
        let steps = count(plan.steps.len(), "step");
        lines.push(match plan.steps[..] {
            _ if !plan.refusals.is_empty() => "the plan is refused; nothing was changed".into(),
            [] if plan.scope == Scope::Cleanup => "there is nothing to erase".into(),
            [] => "no steps: the store fits the schema".into(),
            _ if plan.erases().is_empty() => format!("{steps}; no data is lost"),
            _ => format!("{steps}; what is erased cannot be brought back"),
        });
    }
    text(lines)
}

pub fn report(report: &Report, options: &Options) -> String {
    let mut closing = Vec::new();
    if !options.quiet {
        closing.extend(notes(&report.notes));
        let resumed = if report.resumed { ", finishing an interrupted apply" } else { "" };
        closing.push(format!("applied {}{resumed}", count(report.steps.len(), "step")));
    }
    text(steps(&report.steps)) + &proofs(&report.proofs) + &text(closing)
}

pub fn proofs(proofs: &[Proof]) -> String {
    let mut lines = Vec::new();
    for Proof { name, verdict, reasons } in proofs {
        lines.push(match verdict {
            Verdict::Erased => format!("erased: `{name}` is in no file of the store"),
            Verdict::NotProven => format!("not proven: `{name}` may remain"),
            Verdict::Kept => {
                format!("kept: `{name}` is soft-dropped; `cleanup --allow-data-loss` erases it")
            }
        });
        lines.extend(reasons.iter().map(|reason| format!("  - {reason}")));
    }
    text(lines)
}

fn steps(steps: &[Step]) -> Vec<String> {
    let line = |step: &Step| {
        let mut costs = Vec::from_iter(step.mode.map(|mode| match mode {
            DropMode::Soft => "soft".to_owned(),
            DropMode::Hard => "hard".to_owned(),
        }));
        costs.extend(
            (step.rewrite_bytes > 0)
                .then(|| format!("rewrites {}", DecimalBytes(step.rewrite_bytes))),
        );
        costs.extend(step.destroys.map(|versions| format!("destroys {versions}")));
        let costs =
            if costs.is_empty() { String::new() } else { format!(" ({})", costs.join("; ")) };
        format!("{:<11} {} {}{costs}", step.tier.to_string(), step.code, step.summary)
    };
    steps.iter().map(line).collect()
}

fn notes(notes: &[String]) -> impl Iterator<Item = String> {
    notes.iter().map(|note| format!("note: {note}"))
}

/// Names in a store are other people's text, and stay text.
pub fn text(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().map(|line| format!("{}\n", plain(&line))).collect()
}
