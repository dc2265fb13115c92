//! A store: a folder or bucket prefix of `<table>.lance` datasets.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures::{StreamExt, TryStreamExt, stream};
use lance::Dataset;
use lance::dataset::builder::DatasetBuilder;
use lance::session::Session;
use lance_io::object_store::{
    ObjectStore, ObjectStoreParams, ObjectStoreRegistry, StorageOptionsAccessor,
};
use object_store::path::Path;

use crate::error::{Error, Reason, Refusal, Result};

/// How many tables, manifests or footers are read at once.
pub(crate) const READS_AT_ONCE: usize = 16;
const NO_STORE: &str = "there is no store at this location";
const CACHE_BYTES: usize = 32 << 20;

/// How to reach a store.
#[derive(Clone)]
pub struct StoreOptions {
    /// Lance's storage options, such as `aws_endpoint`. The `AWS_*` variables are read as well.
    pub storage: HashMap<String, String>,
    /// How long an applier that has gone silent keeps others out.
    pub lease: Duration,
    /// Whether an apply may start a store where there is none. Off, a mistyped location is refused.
    pub create: bool,
}

impl Default for StoreOptions {
    fn default() -> Self {
        Self { storage: HashMap::new(), lease: Duration::from_secs(15), create: false }
    }
}

/// The Lance tables of one database. A clone shares the connection.
#[derive(Clone)]
pub struct Store {
    pub(crate) uri: String,
    pub(crate) objects: Arc<ObjectStore>,
    pub(crate) base: Path,
    pub(crate) params: ObjectStoreParams,
    pub(crate) lease: Duration,
    create: bool,
    registry: Arc<ObjectStoreRegistry>,
}

impl Store {
    /// Opens a folder or an `s3://` URI. Nothing is written, and the location need not exist.
    pub async fn open(location: &str) -> Result<Self> {
        Self::open_with(location, StoreOptions::default()).await
    }

    pub async fn open_with(location: &str, options: StoreOptions) -> Result<Self> {
        let uri = match location.split_once("://") {
            None => std::path::absolute(location)?.to_string_lossy().into_owned(),
            Some(("file", _)) => location.to_owned(),
            Some(("s3", _)) if cfg!(feature = "s3") => location.to_owned(),
            Some(("s3", _)) => {
                return Err(Error::Input("an s3:// store needs a build with feature `s3`".into()));
            }
            Some((scheme, _)) => {
                let message = format!("a store is a folder or an s3:// URI, not {scheme}://");
                return Err(Error::Input(message));
            }
        };
        let uri = uri.trim_end_matches('/').to_owned();
        let accessor = StorageOptionsAccessor::with_static_options(options.storage);
        let params = ObjectStoreParams {
            storage_options_accessor: Some(Arc::new(accessor)),
            ..ObjectStoreParams::default()
        };
        let registry = Arc::<ObjectStoreRegistry>::default();
        let (objects, base) =
            ObjectStore::from_uri_and_params(registry.clone(), &uri, &params).await?;
        Ok(Self {
            uri,
            objects,
            base,
            params,
            lease: options.lease,
            create: options.create,
            registry,
        })
    }

    /// The latest version of a table, to read or write with Lance itself.
    pub async fn table(&self, name: &str) -> Result<Dataset> {
        let missing = || Error::Input(format!("the store has no table `{name}`"));
        self.find(name).await?.ok_or_else(missing)
    }

    /// A folder with no manifest, as a failed create leaves behind, is no table.
    pub(crate) async fn find(&self, name: &str) -> Result<Option<Dataset>> {
        match Box::pin(self.builder(name)?.load()).await {
            Ok(dataset) => Ok(Some(dataset)),
            Err(lance::Error::DatasetNotFound { .. }) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    pub(crate) fn builder(&self, name: &str) -> Result<DatasetBuilder> {
        let builder = DatasetBuilder::from_uri(self.table_uri(name)?);
        Ok(builder.with_store_params(self.params.clone()).with_session(self.session()))
    }

    /// Lance's caches go by location and version, which a table made anew has again, so no
    /// session outlives the handle that it was made for.
    pub(crate) fn session(&self) -> Arc<Session> {
        Arc::new(Session::new(CACHE_BYTES, CACHE_BYTES, self.registry.clone()))
    }

    /// Every dataset, soft-dropped ones included.
    pub(crate) async fn datasets(&self) -> Result<BTreeMap<String, Dataset>> {
        let entries = self.objects.read_dir(self.base.clone()).await?;
        let names: Vec<String> = entries
            .iter()
            .filter_map(|entry| entry.strip_suffix(".lance"))
            .filter(|name| check_table_name(name).is_ok())
            .map(str::to_owned)
            .collect();
        stream::iter(names)
            .map(|name| async move { Ok(self.find(&name).await?.map(|dataset| (name, dataset))) })
            .buffer_unordered(READS_AT_ONCE)
            .try_filter_map(async |found| Ok(found))
            .try_collect()
            .await
    }

    /// For a location with no records: refuses to start a store by accident.
    pub(crate) fn check_location(&self, datasets: &BTreeMap<String, Dataset>) -> Option<Refusal> {
        (datasets.is_empty() && !self.create).then(|| {
            let help = "check the location, or start a store there with `--create`";
            Refusal::new(Reason::EmptyLocation, NO_STORE, help)
        })
    }

    pub(crate) fn table_uri(&self, name: &str) -> Result<String> {
        check_table_name(name)?;
        Ok(format!("{}/{name}.lance", self.uri))
    }

    pub(crate) fn table_root(&self, name: &str) -> Result<Path> {
        check_table_name(name)?;
        Ok(self.base.clone().join(format!("{name}.lance")))
    }

    /// Where a path is on the local disk, unless this is an object store.
    pub(crate) fn on_disk(&self, path: &Path) -> Option<PathBuf> {
        self.objects.is_local().then(|| lance_io::local::to_local_path(path).into())
    }

    /// The path in this store's bucket or disk that a URI stands for.
    pub(crate) fn locate(&self, uri: &str) -> Option<Path> {
        let bucket = |uri: &str| {
            let (scheme, rest) = uri.split_once("://").filter(|(scheme, _)| *scheme != "file")?;
            Some((scheme.to_owned(), rest.split('/').next()?.to_owned()))
        };
        (bucket(uri) == bucket(&self.uri))
            .then(|| ObjectStore::extract_path_from_uri(self.registry.clone(), uri).ok())?
    }
}

/// For a location with no records: a mistyped one must not pass for a store with nothing in it.
pub(crate) fn require_tables(datasets: &BTreeMap<String, Dataset>) -> Result<()> {
    if datasets.is_empty() { Err(Error::Input(NO_STORE.into())) } else { Ok(()) }
}

/// Every path to a table goes through this, so that a name cannot lead outside the store. The
/// characters are those that LanceDB allows.
pub(crate) fn check_table_name(name: &str) -> Result<()> {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    let why = if name.is_empty() || name.len() > 200 {
        "a name has 1 to 200 characters"
    } else if !name.chars().all(allowed) || name.starts_with('.') {
        "use ASCII letters, digits, `_`, `-` and `.`, and do not start with `.`"
    } else if name == "__manifest" {
        "Lance keeps that name for itself"
    } else {
        return Ok(());
    };
    Err(Error::Input(format!("{name:?} cannot name a Lance table: {why}")))
}
