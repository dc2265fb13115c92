//! Decides whether a schema or a data file has any trace of a drop. Whatever cannot be told from
//! the dropped data counts as it.

use std::collections::BTreeMap;

use lance_table::format::overlay::TOMBSTONE_FIELD_ID;

use crate::records::Dropped;

/// The paths of fields, by id.
pub(super) type Paths = BTreeMap<i32, String>;

/// What a data file's footer says that it holds.
pub(super) struct Written {
    pub paths: Paths,
    /// The id of each packed struct, with those of its members.
    pub packed: Vec<(i32, Vec<i32>)>,
}

impl Written {
    /// Lance unpacks a struct by the table's schema and not the file's, so once a member is
    /// dropped, the later ones read its bytes.
    fn misread<'a>(&self, listed: &[i32], schema: &'a Paths) -> Option<&'a String> {
        let lacks_one = |members: &[i32]| members.iter().any(|id| !schema.contains_key(id));
        let mut read =
            self.packed.iter().filter(|(id, members)| listed.contains(id) && lacks_one(members));
        read.find_map(|(id, _)| schema.get(id))
    }
}

/// On which side of a drop a version lies. A branch lies where it forked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Before,
    After,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Trace {
    None,
    /// Bytes that no column reads: rewriting the file removes them.
    Dead,
    /// Bytes that this live column reads, though they were written for another field. A rewrite
    /// would carry them over.
    Live(String),
}

impl Dropped {
    pub(super) fn side(&self, version: u64) -> Side {
        if version <= self.version { Side::Before } else { Side::After }
    }

    pub(super) fn may_own(&self, id: i32) -> bool {
        (0..=self.last_field_id).contains(&id) && !self.survivors.contains_key(&id)
    }

    /// Before the drop the column may have had any name and id, and an overwrite may have used
    /// an id for something else, so only a survivor's id under its own name is innocent.
    pub(super) fn is_in_schema(&self, schema: &Paths, side: Side) -> bool {
        schema.iter().any(|(id, path)| match side {
            Side::Before => self.survivors.get(id) != Some(path),
            Side::After => self.may_own(*id) && self.column() == Some(path),
        })
    }

    /// `listed` is what the manifest says of a file, and `footer` what the file says of itself.
    /// Only the footer shows a packed struct's members, and what a tombstoned field was.
    pub(super) fn trace_in_file(
        &self,
        listed: &[i32],
        footer: Option<&Written>,
        schema: &Paths,
        side: Side,
    ) -> Trace {
        if let Some(column) = footer.and_then(|footer| footer.misread(listed, schema)) {
            return Trace::Live(column.clone());
        }
        let is_dead = |id: i32| {
            id >= 0 && !schema.contains_key(&id) && (side == Side::Before || self.may_own(id))
        };
        let unexplained = side == Side::Before || footer.is_none();
        let listed_dead =
            listed.iter().any(|&id| is_dead(id) || (id == TOMBSTONE_FIELD_ID && unexplained));
        let written = footer.into_iter().flat_map(|footer| &footer.paths).map(|(&id, path)| {
            match schema.get(&id) {
                Some(now) if now == path => Trace::None,
                Some(now) if self.may_own(id) && listed.contains(&id) => Trace::Live(now.clone()),
                _ if is_dead(id) => Trace::Dead,
                _ if self.column() == Some(path) && id <= self.last_field_id => Trace::Dead,
                _ => Trace::None,
            }
        });
        written.chain(listed_dead.then_some(Trace::Dead)).max().unwrap_or(Trace::None)
    }

    /// Whether a file that no version names certainly has nothing of the drop.
    pub(super) fn spares(&self, footer: &Paths, latest: &Paths) -> bool {
        footer.iter().all(|(id, path)| {
            *id > self.last_field_id
                || self.survivors.get(id) == Some(path)
                || (latest.get(id) == Some(path) && self.column() != Some(path))
        })
    }
}
