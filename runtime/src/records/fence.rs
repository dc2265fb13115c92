//! Checks the lease at the last moment of every commit, those that Lance retries included.

use std::fmt;
use std::sync::Arc;

use lance_io::object_store::ObjectStore;
use lance_table::format::{IndexMetadata, Manifest, Transaction};
use lance_table::io::commit::{
    CommitError, CommitHandler, ManifestLocation, ManifestNamingScheme, ManifestWriter,
    commit_handler_from_url,
};
use object_store::path::Path;

use super::Lease;
use crate::error::Result;
use crate::store::Store;

pub(crate) struct Fence {
    lease: Lease,
    inner: Arc<dyn CommitHandler>,
}

impl Fence {
    pub async fn new(store: &Store, lease: &Lease) -> Result<Self> {
        Ok(Self { lease: lease.clone(), inner: commit_handler_from_url(&store.uri, &None).await? })
    }
}

impl fmt::Debug for Fence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Fence").field(&self.inner).finish()
    }
}

#[async_trait::async_trait]
impl CommitHandler for Fence {
    fn is_version_not_found_definitive(&self) -> bool {
        self.inner.is_version_not_found_definitive()
    }

    fn propagate_commit_error_after_success(&self) -> bool {
        self.inner.propagate_commit_error_after_success()
    }

    async fn commit(
        &self,
        manifest: &mut Manifest,
        indices: Option<Vec<IndexMetadata>>,
        base: &Path,
        objects: &ObjectStore,
        writer: ManifestWriter,
        naming: ManifestNamingScheme,
        transaction: Option<Transaction>,
    ) -> Result<ManifestLocation, CommitError> {
        let renewed = self.lease.renew().await;
        renewed.map_err(|error| CommitError::OtherError(lance::Error::external(error.into())))?;
        self.inner.commit(manifest, indices, base, objects, writer, naming, transaction).await
    }
}
