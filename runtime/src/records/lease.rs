//! One applier at a time.
//!
//! Clocks decide only when a silent holder may be displaced. Whether one still holds the lease is
//! decided by writing it, so a wrong clock can cost a holder its lease but cannot make two.

use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::journal::Journal;
use crate::error::{Error, Result};
use crate::store::Store;

const POLL: Duration = Duration::from_millis(100);

#[derive(Serialize, Deserialize)]
struct Entry {
    /// None once it is released.
    holder: Option<String>,
    expires: Timestamp,
}

#[derive(Clone)]
pub(crate) struct Lease {
    store: Store,
    pub holder: String,
}

impl Lease {
    /// A lease that is not held yet.
    pub fn new(store: &Store) -> Self {
        Self { store: store.clone(), holder: uuid::Uuid::new_v4().simple().to_string() }
    }

    /// Outwaits a holder that has died, but not one that keeps renewing.
    pub async fn acquire(&self, on_wait: impl FnOnce()) -> Result<()> {
        let mut on_wait = Some(on_wait);
        let mut first_seen = None;
        loop {
            let (mut journal, entry) = Journal::read::<Entry>(&self.store, "lease").await?;
            let now = Timestamp::now();
            let Some(held) = entry.filter(|entry| entry.holder.is_some() && entry.expires > now)
            else {
                if journal.replace(&self.entry(Some(&self.holder))).await? {
                    return Ok(());
                }
                continue;
            };
            let (expires, since) = *first_seen.get_or_insert((held.expires, Instant::now()));
            if held.expires != expires && since.elapsed() > self.store.lease {
                return Err(Error::Busy);
            }
            if let Some(on_wait) = on_wait.take() {
                on_wait();
            }
            tokio::time::sleep(POLL).await;
        }
    }

    /// Proves that the lease is still ours, and starts its term again.
    pub async fn renew(&self) -> Result<()> {
        self.write(Some(&self.holder)).await
    }

    /// Renews until the lease is lost. A failed renewal is tried again: whatever writes renews
    /// for itself first.
    pub async fn keep(self) {
        loop {
            tokio::time::sleep(self.store.lease / 3).await;
            if let Err(Error::LeaseLost) = self.renew().await {
                return;
            }
        }
    }

    /// A lease that cannot be released runs out by itself.
    pub async fn release(&self) -> Result<()> {
        self.write(None).await
    }

    async fn write(&self, holder: Option<&str>) -> Result<()> {
        loop {
            let (mut journal, entry) = Journal::read::<Entry>(&self.store, "lease").await?;
            if entry.and_then(|entry| entry.holder).as_ref() != Some(&self.holder) {
                return Err(Error::LeaseLost);
            }
            if journal.replace(&self.entry(holder)).await? {
                return Ok(());
            }
        }
    }

    fn entry(&self, holder: Option<&str>) -> Entry {
        let expires = Timestamp::now().checked_add(self.store.lease).unwrap_or(Timestamp::MAX);
        Entry { holder: holder.map(str::to_owned), expires }
    }
}
