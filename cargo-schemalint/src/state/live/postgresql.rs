//! A PostgreSQL server. Everything is asked inside read-only transactions.

use std::time::Duration;

use anyhow::anyhow;
use postgres::config::SslMode;
use postgres::error::SqlState;
use postgres::{Client, Config, NoTls, Transaction};
use schemalint_core::model::Dialect;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::Connection;

/// Refusals that no parameter types, which a driver may send and we cannot, would mend.
const CERTAIN: [SqlState; 7] = [
    SqlState::UNDEFINED_TABLE,
    SqlState::UNDEFINED_COLUMN,
    SqlState::UNDEFINED_OBJECT,
    SqlState::AMBIGUOUS_COLUMN,
    SqlState::INVALID_SCHEMA_NAME,
    SqlState::WRONG_OBJECT_TYPE,
    SqlState::GROUPING_ERROR,
];

pub(super) fn open(url: &str) -> anyhow::Result<Box<dyn Connection>> {
    // A certificate is always verified, which is all that these two modes ask.
    let url = url
        .replace("sslmode=verify-full", "sslmode=require")
        .replace("sslmode=verify-ca", "sslmode=require");
    // The parser's own message may quote a part of the password.
    let mut config: Config = url.parse().map_err(|_| {
        anyhow!("the URL is not valid, or has an unknown option; percent-encode any of @ / ? # in a password")
    })?;
    if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
        config.password(password);
    }
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(Duration::from_secs(10));
    }
    let secured = || {
        let (tls, _) = MakeRustlsConnect::with_native_certs()
            .map_err(|_| anyhow!("this system has no root certificates"))?;
        anyhow::Ok(config.connect(tls)?)
    };
    let client = match config.get_ssl_mode() {
        SslMode::Disable => config.connect(NoTls)?,
        // As libpq does, `prefer` goes on without TLS where it cannot be had.
        SslMode::Prefer => secured().or_else(|_| config.connect(NoTls))?,
        _ => secured()?,
    };
    Ok(Box::new(client))
}

fn read_only(client: &mut Client) -> anyhow::Result<Transaction<'_>> {
    let mut transaction = client.build_transaction().read_only(true).start()?;
    // Waiting behind a migration's lock would hold up everyone behind us.
    transaction.batch_execute("SET LOCAL lock_timeout = '10s'")?;
    Ok(transaction)
}

impl Connection for Client {
    fn dialect(&self) -> Dialect {
        Dialect::Postgres
    }

    fn ddl(&mut self) -> anyhow::Result<Vec<String>> {
        let mut transaction = read_only(self)?;
        let own_path =
            "SELECT string_agg(quote_ident(name), ', ') FROM unnest(current_schemas(false)) name";
        let path: Option<String> = transaction.query_one(own_path, &[])?.try_get(0)?;
        // So that the catalog's functions qualify every name outside `public`.
        transaction.batch_execute("SET LOCAL search_path = public")?;
        let rows = transaction.query(include_str!("catalog.sql"), &[])?;
        let mut ddl: Vec<String> =
            rows.iter().map(|row| row.try_get(0)).collect::<Result<_, _>>()?;
        ddl.extend(
            path.filter(|path| path != "public").map(|path| format!("SET search_path = {path}")),
        );
        Ok(ddl)
    }

    fn refusal(&mut self, sql: &str) -> anyhow::Result<Option<String>> {
        let Err(error) = read_only(self)?.prepare(sql) else { return Ok(None) };
        let Some(refusal) = error.as_db_error() else { return Err(error.into()) };
        let code = refusal.code();
        // Classes 42, 22 and 3F are faults of the statement, and 0A is what the server lacks.
        if !["42", "22", "3F", "0A"].iter().any(|class| code.code().starts_with(class)) {
            return Err(error.into());
        }
        let has_parameters = sql.contains(['$', '?']);
        let is_ours = *code == SqlState::INSUFFICIENT_PRIVILEGE;
        Ok((CERTAIN.contains(code) || !(has_parameters || is_ours))
            .then(|| refusal.message().to_owned()))
    }
}
