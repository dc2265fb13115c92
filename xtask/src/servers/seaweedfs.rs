//! Starts SeaweedFS as an S3 server, and finds the pylance that reads from it.

use std::fs;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use super::server::{Server, find, finish};

/// Every listener but that of S3 itself, each of which has a fixed port by default.
const PORTS: [&str; 7] = [
    "master.port",
    "master.port.grpc",
    "volume.port",
    "volume.port.grpc",
    "filer.port",
    "filer.port.grpc",
    "s3.port.grpc",
];

pub(super) fn start() -> Result<Server> {
    // Where .ci/run installs both.
    let cache = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let cache = cache
        .or_else(|| Some(std::env::home_dir()?.join(".cache")))
        .unwrap_or_default()
        .join("schemalint");
    let weed = find("weed", &[cache.join("seaweedfs/bin")], "").ok();
    let weed =
        weed.context("weed is not installed; conda-forge has it in the package seaweedfs")?;
    let python = Some(cache.join("pylance/bin/python")).filter(|python| python.exists());

    let mut server = Server::new()?;
    let identities = format!(
        r#"{{"identities": [{{"name": "tests", "actions": ["Admin"], "credentials": [{{"accessKey": "schemalint", "secretKey": "{}"}}]}}]}}"#,
        server.password
    );
    fs::write(server.path("s3.json"), identities)?;
    let mut command = Command::new(&weed);
    command.current_dir(server.folder.path()).args([
        "server",
        "-dir=.",
        "-ip=127.0.0.1",
        "-ip.bind=127.0.0.1",
    ]);
    command.args([
        "-master.telemetry=false",
        "-master.peers=none",
        "-master.volumeSizeLimitMB=64",
        "-volume.max=32",
    ]);
    command.args(["-s3", "-s3.config=s3.json", "-s3.iam=false", "-s3.port.iceberg=0"]);
    command.args([
        "-filer.localSocket=filer.sock",
        "-s3.localSocket=s3.sock",
        &format!("-s3.port={}", server.port),
    ]);
    // All are held at once, so that no two are the same.
    let own = TcpListener::bind((Ipv4Addr::LOCALHOST, server.port))?;
    let free = PORTS.map(|_| TcpListener::bind((Ipv4Addr::LOCALHOST, 0)));
    let ports: Vec<_> = free
        .into_iter()
        .map(|listener| Ok(listener?.local_addr()?.port()))
        .collect::<Result<_>>()?;
    drop(own);
    command.args(PORTS.iter().zip(&ports).map(|(name, port)| format!("-{name}={port}")));
    server.launch(&mut command, "Start Seaweed S3 API Server")?;

    fs::write(server.path("commands"), "s3.bucket.create -name schemalint\n")?;
    let mut shell = Command::new(weed);
    shell.current_dir(server.folder.path()).stdin(fs::File::open(server.path("commands"))?);
    shell.arg("shell").arg(format!("-master=127.0.0.1:{}.{}", ports[0], ports[1]));
    finish(shell.arg(format!("-filer=127.0.0.1:{}.{}", ports[4], ports[5])))?;

    server.environment.extend([
        ("SCHEMALINT_TEST_S3", format!("http://127.0.0.1:{}", server.port)),
        ("SCHEMALINT_TEST_S3_SECRET", server.password.clone()),
        (
            "SCHEMALINT_TEST_PYTHON",
            python.map_or("python3".into(), |python| python.display().to_string()),
        ),
    ]);
    Ok(server)
}
