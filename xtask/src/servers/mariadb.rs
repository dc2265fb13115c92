//! Starts MariaDB.

use std::fs;
use std::process::Command;

use anyhow::Result;

use super::server::{Server, find, finish};

pub(super) fn start() -> Result<Server> {
    let mut server = Server::new()?;
    let option = |name: &str, file: &str| format!("--{name}={}", server.path(file).display());
    // `--no-defaults` must come first. It keeps the machine's own settings and data out of this.
    let shared = ["--no-defaults".to_owned(), option("datadir", "data"), option("tmpdir", "")];
    let small = ["--innodb-log-file-size=16M", "--innodb-flush-log-at-trx-commit=0"];
    let program = |name| -> Result<Command> {
        let mut command = Command::new(find(name, &["/usr/sbin"], "mariadb-server")?);
        command.args(&shared).args(small);
        Ok(command)
    };
    finish(program("mariadb-install-db")?.args(["--skip-test-db", "--skip-name-resolve"]))?;

    let grant =
        format!("GRANT ALL ON *.* TO tests@'127.0.0.1' IDENTIFIED BY '{}';\n", server.password);
    fs::write(server.path("grant.sql"), grant)?;
    let mut mariadb = program("mariadbd")?;
    mariadb.args([option("socket", "socket"), option("init-file", "grant.sql")]);
    mariadb.args(["--bind-address=127.0.0.1", &format!("--port={}", server.port)]);
    // Only root heeds `--user`, and must give it. With `--gdb`, Ctrl-C stops the server too.
    mariadb.args(["--user=root", "--gdb", "--skip-name-resolve", "--debug-no-sync"]);
    mariadb.arg("--character-set-server=utf8mb4");
    server.launch(&mut mariadb, "ready for connections")?;

    let url = format!("mysql://tests:{}@127.0.0.1:{}", server.password, server.port);
    server.environment.push(("SCHEMALINT_TEST_MYSQL", url));
    Ok(server)
}
