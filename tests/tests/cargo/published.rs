//! Crates made by `cargo package`, built as someone else's dependency.

use schemalint_tests::{Run, Sandbox, repository};

use crate::{PLUGIN, SCRATCH, fails, manifest, sandbox, settles};

const USERS: &str = "CREATE TABLE users (id bigserial PRIMARY KEY, email text);";

/// Our crates are taken from this repository, where a published manifest asks a registry.
fn patches() -> String {
    let patch = |name| format!("schemalint-{name} = {{ path = \"{}/{name}\" }}\n", repository());
    format!("[patch.crates-io]\n{}{}", patch("core"), patch("macros"))
}

/// A workspace that has `author`'s packaged crate `name` in `vendor/`, and a schema and a config
/// of its own that the crate must not see.
fn consumer(author: &Sandbox, name: &str) -> Sandbox {
    let arguments = ["package", "--offline", "--no-verify", "--exclude-lockfile", "-p", name];
    Run::of(&mut author.cargo(SCRATCH, &arguments)).exits(0);
    let package = format!("[package]\nname = \"{name}-user\"\nedition = \"2021\"\n");
    let dependency = format!("[dependencies]\n{name} = {{ path = \"vendor/{name}-0.1.0\" }}\n");
    let consumer = sandbox(&[
        (
            "Cargo.toml",
            &format!("{package}{dependency}[workspace]\nexclude = [\"vendor\"]\n{}", patches()),
        ),
        ("src/lib.rs", &format!("pub const SQL: &str = {name}::Find::SQL;")),
        ("schemalint.yaml", "this is not a config"),
        ("migrations/1_theirs.sql", "CREATE TABLE users (other text);"),
        ("vendor/README", ""),
    ]);
    let mut unpack = std::process::Command::new("tar");
    unpack.arg("-xzmf").arg(format!("{SCRATCH}/crates/package/{name}-0.1.0.crate"));
    Run::of(unpack.current_dir(consumer.root().join("vendor"))).exits(0);
    consumer
}

#[test]
fn a_member_is_published_with_an_exported_baseline() {
    let code = r#"
        schemalint_macros::schema! {
            pub mod db from "schema.json";
            pub query Find = "SELECT email FROM users WHERE id = $1";
        }
        pub const ALL: &str = schemalint_macros::sql!(from = "schema.json", "SELECT id FROM users");"#;
    let author = sandbox(&[
        ("Cargo.toml", "[workspace]\nmembers = [\"exported\"]\nresolver = \"2\""),
        ("migrations/1_users.sql", USERS),
        ("exported/Cargo.toml", &manifest("exported", "")),
        ("exported/build.rs", PLUGIN),
        ("exported/src/lib.rs", code),
    ]);
    let export = || author.run(&["schema", "--format", "json"]).exits(0).stdout;
    author.write("exported/schema.json", export());
    settles(&author, "exported");
    settles(&consumer(&author, "exported"), "exported");

    author.write("migrations/2_forget.sql", "ALTER TABLE users DROP email;");
    author.write("exported/schema.json", export());
    fails(&author, &["QL-102] table `users` has no column `email`"]);
}

#[test]
fn a_published_crate_reads_the_migrations_that_it_ships_and_no_rust() {
    let code = r#"
        schemalint_macros::schema! { pub query Find = "SELECT email FROM users"; }
        pub const BROKEN: &str = "SELECT id, gone FROM users";"#;
    let author = sandbox(&[
        ("Cargo.toml", &manifest("shipped", "[workspace]")),
        ("build.rs", PLUGIN),
        ("migrations/1_users.sql", USERS),
        ("src/lib.rs", code),
    ]);
    fails(&author, &["QL-102] table `users` has no column `gone`"]);
    settles(&consumer(&author, "shipped"), "shipped");
}

#[test]
fn a_published_crate_never_asks_cargo_for_a_profile() {
    let kit = "[package.metadata.schemalint.profiles]\nown = \"own.sql\"\n[workspace]";
    let author = sandbox(&[
        ("Cargo.toml", &manifest("layered", kit)),
        ("build.rs", PLUGIN),
        ("own.sql", USERS),
        ("schema.yaml", "dialect: postgres\nprofiles: [layered/own]"),
        ("schemalint.yaml", "databases: { app: { schema: [schema.yaml] } }"),
        (
            "src/lib.rs",
            r#"schemalint_macros::schema! { pub query Find = "SELECT id FROM users"; }"#,
        ),
    ]);
    settles(&author, "layered");
    let said = crate::check(&consumer(&author, "layered")).exits(101).stderr;
    assert!(said.contains("a published crate has only its own files"), "{said}");
}
