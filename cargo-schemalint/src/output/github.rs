//! `--format github`: workflow commands that annotate a pull request.

use schemalint_core::files;
use schemalint_core::finding::Finding;

use super::{plain, severity_name, with_cause};

/// `prefix` is the workspace root's path in the repository.
pub fn annotation(finding: &Finding, prefix: &str) -> String {
    let at = &finding.location;
    let help = finding.help.as_deref().map(|help| format!("%0A{}", data(help))).unwrap_or_default();
    format!(
        "::{} file={},line={},col={},endColumn={},title={} {}::{}{help}\n",
        severity_name(finding.severity),
        data(&files::join(prefix, &at.file)).replace(':', "%3A").replace(',', "%2C"),
        at.line,
        at.column,
        at.column + finding.length,
        finding.rule.code(),
        finding.rule.name(),
        data(&with_cause(finding)),
    )
}

fn data(text: &str) -> String {
    plain(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}
