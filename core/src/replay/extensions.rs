//! PostgreSQL's extensions, and the relations that well-known ones bring.

use super::{Replay, names};

/// Each extension's relations. One without a schema lies where the extension is installed.
const RELATIONS: &[(&str, &str)] = &[
    ("age", "ag_catalog.*"),
    ("citus", "citus_* pg_dist_*"),
    ("hypopg", "hypopg_*"),
    ("pg_buffercache", "pg_buffercache"),
    ("pg_cron", "cron.*"),
    ("pg_net", "net.*"),
    ("pg_partman", "part_config* table_privs"),
    ("pg_stat_monitor", "pg_stat_monitor"),
    ("pg_stat_statements", "pg_stat_statements*"),
    ("pglogical", "pglogical.*"),
    ("pgmq", "pgmq.*"),
    ("pgsodium", "pgsodium.*"),
    ("postgis", "spatial_ref_sys geometry_columns geography_columns"),
    ("postgis_raster", "raster_columns raster_overviews"),
    ("postgis_tiger_geocoder", "tiger.* tiger_data.*"),
    ("postgis_topology", "topology.*"),
    ("supabase_vault", "vault.*"),
    ("timescaledb", "timescaledb_information.* timescaledb_experimental.* _timescaledb_*.*"),
];

fn reason(extension: &str) -> String {
    format!("it belongs to the extension {extension}")
}

impl Replay<'_> {
    pub(super) fn create_extension(&mut self, name: &str, schema: Option<&str>, at: usize) {
        if self.schema.extensions.iter().all(|known| known != name) {
            self.schema.extensions.push(name.to_owned());
        }
        let relations = RELATIONS.iter().filter(|(extension, _)| *extension == name);
        for pattern in relations.flat_map(|(_, patterns)| patterns.split(' ')) {
            let home = schema.filter(|_| !pattern.contains('.')).unwrap_or_default();
            self.doubt_tables(&names::qualified(self.dialect, home, pattern), &reason(name), at);
        }
    }

    pub(super) fn drop_extension(&mut self, name: &str) {
        let reason = reason(name);
        self.schema.extensions.retain(|known| known != name);
        self.schema.uncertain.retain(|doubt| doubt.reason != reason);
    }
}
