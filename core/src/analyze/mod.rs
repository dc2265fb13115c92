//! A schema and a statement give an [`Analysis`].
//!
//! One walk over the tree resolves names and infers types. Each clause has a file that adds its
//! methods to `Analyzer`; what differs between engines is in `dialects` and in `data/`.

mod analysis;
mod analyzer;
mod blame;
mod call;
mod catalog;
mod coerce;
mod column;
mod conflict;
mod cte;
mod dialects;
mod expr;
mod from;
mod grouping;
mod insert;
mod join;
mod member;
mod merge;
mod naming;
mod operator;
mod order;
mod overload;
mod parameters;
mod query;
mod scope;
mod select;
mod signatures;
mod statement;
mod table;
mod table_function;
mod update;
mod value;
mod view;
mod window;
mod write;

pub use analysis::{Access, Analysis, Object, Parameter, Problem, Reference, ResultColumn};
pub(crate) use blame::{did_you_mean, new_name, renamed_to};

#[cfg(feature = "build")]
pub(crate) use blame::spell;

use self::analyzer::Analyzer;
use crate::model::{Schema, Table};
use crate::sql::Statement;

/// What the body of a trigger or function can name besides the schema.
#[derive(Debug, Default)]
pub struct Surroundings<'a> {
    /// Rows that are reached by a qualifier, such as `new` and `old`.
    pub rows: Vec<(&'a str, &'a Table)>,
    /// Parameters and local variables, by stored name. Their fields are not checked.
    pub variables: Vec<&'a str>,
}

/// Resolves every name of `statement` as the engine would.
pub fn analyze(schema: &Schema, statement: &Statement<'_>) -> Analysis {
    analyze_within(schema, statement, &Surroundings::default())
}

/// As [`analyze`], for a statement in the body of a trigger or function.
pub fn analyze_within(
    schema: &Schema,
    statement: &Statement<'_>,
    surroundings: &Surroundings<'_>,
) -> Analysis {
    if let Some(query) = statement.defining_query(schema.dialect) {
        let analysis = analyze_within(schema, &query, surroundings);
        return Analysis { columns: Some(Vec::new()), ..analysis };
    }
    let mut analyzer = Analyzer::new(schema, statement);
    analyzer.surround(surroundings);
    let result = analyzer.whole_statement();
    analyzer.check_views();
    analyzer.finish(result)
}
