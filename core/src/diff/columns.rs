//! Changes to the columns of a table, edge, view or interface.

use super::matching::Pair;
use super::record::{About, Differ, SAFE, Verdict, changer, withdrawn};
use super::{Kind, Subject, Tier, types};
use crate::model::{Column, Origin, Type};
use crate::render::phrase;
use crate::rules::Rule;

impl Differ<'_> {
    pub(super) fn columns<'b>(&mut self, owner: &About<'b>, pair: &Pair<'b>) {
        let (old, new) = (&pair.old.columns, &pair.new.columns);
        let kept = || {
            pair.sources.iter().zip(new).filter_map(|(source, new)| Some((&old[(*source)?], new)))
        };
        for (old, new) in kept().filter(|(old, new)| old.name != new.name) {
            let origin =
                self.remover(owner.name, Some(&old.name)).unwrap_or_else(|| new.origin.clone());
            let about = owner.column(&new.name, origin);
            if self.after.dialect.same_name(&old.name, &new.name) {
                self.value(&about, "name", &old.name, &new.name);
            } else {
                let kind = Kind::RenameColumn { from: old.name.clone() };
                self.record(&about, judged(owner, (Rule::RenamedColumn, Tier::Safe)), kind);
            }
        }
        for (source, column) in pair.sources.iter().zip(new) {
            match source {
                Some(source) if old[*source] == *column => {}
                Some(source) => self.column(owner, pair, &old[*source], column),
                None => {
                    let verdict = if must_be_given(column) {
                        (Rule::RequiredColumn, Tier::Validated)
                    } else {
                        SAFE
                    };
                    let kind = Kind::AddColumn { definition: phrase::column(column) };
                    self.record(
                        &owner.column(&column.name, column.origin.clone()),
                        judged(owner, verdict),
                        kind,
                    );
                }
            }
        }
        for column in old.iter().filter(|column| pair.successor(&column.name).is_none()) {
            let origin = (self.remover(owner.name, Some(&column.name)))
                .unwrap_or_else(|| withdrawn(&column.origin, Some(&owner.origin)));
            let verdict = match owner.subject {
                Subject::View => (Rule::RemovedObject, Tier::Safe),
                _ => judged(owner, (Rule::DropColumn, Tier::Destructive)),
            };
            self.record(&owner.column(&column.name, origin), verdict, Kind::DropColumn);
        }
        if !pair.sources.iter().flatten().is_sorted() {
            let from: Vec<_> =
                old.iter().filter_map(|column| pair.successor(&column.name)).collect();
            let to: Vec<_> = kept().map(|(_, new)| new.name.as_str()).collect();
            self.value(owner, "column order", phrase::list(&from), phrase::list(&to));
        }
    }

    fn column<'b>(&mut self, owner: &About<'b>, pair: &Pair<'_>, old: &Column, new: &'b Column) {
        let about = owner.column(&new.name, changer(&old.origin, &new.origin));
        if let Some(verdict) = types::judge(self.after.dialect, &old.ty, &new.ty) {
            let about =
                self.redefiner(&old.ty, &new.ty).map_or(about.clone(), |origin| about.by(origin));
            let kind = Kind::ChangeType { from: old.ty.clone(), to: new.ty.clone() };
            self.record(&about, judged(owner, verdict), kind);
        }
        match (old.nullable, new.nullable) {
            (true, false) => self.record(
                &about,
                judged(owner, (Rule::TightenedColumn, Tier::Validated)),
                Kind::Require,
            ),
            (false, true) => {
                self.record(&about, judged(owner, (Rule::LoosenedColumn, Tier::Safe)), Kind::Loosen)
            }
            _ => {}
        }
        let same = |old: Option<&str>, new: Option<&str>| match (old, new) {
            (Some(old), Some(new)) => pair.same_sql(old, new),
            _ => old == new,
        };
        // A writer that left the column out now fails.
        let is_unfilled = must_be_given(new) && !must_be_given(old) && !old.nullable;
        let verdict =
            if is_unfilled { judged(owner, (Rule::RemovedDefault, Tier::Safe)) } else { SAFE };
        if !same(old.default.as_deref(), new.default.as_deref()) {
            self.record(
                &about,
                verdict,
                Kind::ChangeDefault { from: old.default.clone(), to: new.default.clone() },
            );
        }
        let [from, to] = [old, new].map(|column| column.generated.as_ref().map(phrase::generated));
        if !same(from.as_deref(), to.as_deref()) {
            self.record(
                &about,
                verdict,
                Kind::Attribute { attribute: "generated".into(), from, to },
            );
        }
        self.value(&about, "hidden", old.hidden, new.hidden);
        self.description(&about, &old.description, &new.description);
        self.meta(|_| about.clone(), &old.meta, &new.meta);
    }

    /// Who redefined a named type in just this way, which is then why a column's type changed.
    fn redefiner(&self, from: &Type, to: &Type) -> Option<Origin> {
        self.after.types.iter().filter(|(_, new)| new.ty == *to).find_map(|(name, new)| {
            let old = self.before.types.get(name).filter(|old| old.ty == *from)?;
            Some(changer(&old.origin, &new.origin))
        })
    }
}

fn must_be_given(column: &Column) -> bool {
    !column.nullable && column.default.is_none() && column.generated.is_none()
}

/// What happens to an interface's column is judged on each table that has it, and a view has no
/// rows for a rule to fail on.
fn judged(owner: &About<'_>, verdict: Verdict) -> Verdict {
    let breaks_readers = matches!(verdict.0, Rule::RenamedColumn | Rule::ChangedType);
    if owner.subject.is_stored() || (owner.subject == Subject::View && breaks_readers) {
        verdict
    } else {
        SAFE
    }
}
