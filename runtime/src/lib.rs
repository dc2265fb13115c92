//! Schema migrations for Lance: reversible soft drops, and hard drops that provably erase.
//!
//! ```no_run
//! use schemalint_runtime::{Choices, DataLoss, Store, Target};
//!
//! # async fn example(embedded: &str) -> schemalint_runtime::Result<()> {
//! let target = Target::from_json(embedded)?;
//! let store = Store::open("data/search").await?;
//!
//! // At a service's start-up: this only ever adds.
//! store.add_missing(&target).await?;
//!
//! // In a migration job, where the drops are to be erased:
//! let choices = Choices { data_loss: DataLoss::Allowed, ..Choices::default() };
//! let plan = store.plan(&target, &choices).await?;
//! let report = store.apply(&plan).allow_data_loss(DataLoss::Allowed).run().await?;
//! assert!(report.is_proven());
//! # Ok(())
//! # }
//! ```
//!
//! Everything here must run on a Tokio runtime with its timer enabled.

// Lance's futures nest deeply.
#![recursion_limit = "256"]

mod apply;
mod catalog;
mod comparison;
mod data;
mod drift;
mod erase;
mod error;
mod fields;
mod folder;
mod indexes;
mod members;
mod plan;
mod records;
mod store;
mod travel;
mod types;

pub use apply::{Apply, Event, Report};
pub use drift::Drift;
pub use erase::{Proof, Verdict};
pub use error::{Error, Reason, Refusal, Result};
pub use plan::{
    Action, AutoCleanup, Choices, DataLoss, DropMode, Plan, Scope, Step, Target, Undo, Versions,
    Work,
};
pub use store::{Store, StoreOptions};
pub use travel::{Preview, Version};
