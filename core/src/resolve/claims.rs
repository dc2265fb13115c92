//! Which layer last set each attribute, and where two profiles disagree.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use crate::finding::{Cause, Finding};
use crate::model::{Column, Layer, Origin, Profile};
use crate::rules::Rule;
use crate::source::Location;

/// The name of a table, enum, interface or type, and an attribute of it such as `column id`.
type Attribute = (String, String);

#[derive(Clone)]
struct Claim {
    value: String,
    origin: Origin,
}

#[derive(Default)]
pub(super) struct Claims {
    latest: HashMap<Attribute, Claim>,
    /// The claim that lost, and the one that won.
    disputes: IndexMap<Attribute, (Claim, Claim)>,
    /// For each profile, those that it names at any depth. It overrides them on purpose.
    bases: HashMap<String, HashSet<String>>,
}

impl Claims {
    pub(super) fn build_on<'a>(&mut self, users: impl Iterator<Item = &'a str>, base: &str) {
        let inherited = self.bases.get(base).cloned().unwrap_or_default();
        for user in users {
            let bases = self.bases.entry(user.into()).or_default();
            bases.extend(inherited.iter().cloned().chain([base.into()]));
        }
    }

    pub(super) fn claim(&mut self, owner: &str, attribute: &str, value: String, origin: &Origin) {
        let key = (owner.to_owned(), attribute.to_owned());
        let claim = Claim { value, origin: origin.clone() };
        let Some(earlier) = self.latest.insert(key.clone(), claim.clone()) else { return };
        let overrides = |other: &Claim| match (&origin.layer, &other.origin.layer) {
            (Layer::Profile { name, .. }, Layer::Profile { name: other, .. }) => {
                name == other || self.bases.get(name).is_some_and(|bases| bases.contains(other))
            }
            _ => true,
        };
        if !overrides(&earlier) && earlier.value != claim.value {
            self.disputes.insert(key, (earlier, claim));
        } else if self.disputes.get(&key).is_some_and(|(lost, _)| overrides(lost)) {
            self.disputes.shift_remove(&key);
        }
    }

    /// Descriptions and `meta` are left out: a difference there is no disagreement about data.
    pub(super) fn claim_column(&mut self, owner: &str, column: &Column, origin: &Origin) {
        let attribute = format!("column {}", column.name);
        self.claim(owner, &attribute, crate::render::phrase::column(column), origin);
    }

    /// Ends the disputes over one attribute, or over all of the owner's.
    pub(super) fn settle(&mut self, owner: &str, attribute: Option<&str>) {
        self.disputes
            .retain(|key, _| key.0 != owner || attribute.is_some_and(|name| key.1 != name));
    }

    pub(super) fn location(&self, owner: &str, attribute: &str) -> Option<Location> {
        self.latest.get(&(owner.into(), attribute.into()))?.origin.location.clone()
    }

    /// A warning for each dispute, on the line that brings in the profile that won.
    pub(super) fn warnings(&self, profiles: &[Profile]) -> Vec<Finding> {
        let name = |claim: &Claim| match &claim.origin.layer {
            Layer::Profile { name, .. } => name.clone(),
            _ => String::new(),
        };
        let warning = |((owner, attribute), (lost, won)): (&Attribute, &(Claim, Claim))| {
            let (loser, winner) = (name(lost), name(won));
            let used_at = profiles.iter().find(|profile| profile.name == winner)?.used_at.clone();
            let message = format!(
                "profiles `{loser}` and `{winner}` disagree on {attribute} of `{owner}`: {} against {}",
                lost.value, won.value
            );
            let cause = format!("`{loser}` declares it here");
            Some(Finding {
                object: Some(match attribute.strip_prefix("column ") {
                    Some(column) => format!("{owner}.{column}"),
                    None => owner.clone(),
                }),
                cause: Some(Cause { message: cause, location: lost.origin.location.clone() }),
                help: Some(format!(
                    "`{winner}` wins for now; declare it in your own schema to settle it"
                )),
                ..Finding::new(Rule::ProfileConflict, message, used_at)
            })
        };
        self.disputes.iter().filter_map(warning).collect()
    }
}
