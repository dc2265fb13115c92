//! The manual agrees with the product.

use std::path::{Path, PathBuf};

use crate::projects::cases;
use crate::sandbox;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn read(path: &str) -> String {
    std::fs::read_to_string(root().join(path)).unwrap_or_default()
}

#[test]
fn the_rules_page_is_current() {
    let page = sandbox(&[]).run(&["explain", "--format", "markdown"]).exits(0).stdout;
    if std::env::var("INSTA_UPDATE").as_deref() == Ok("always") {
        std::fs::write(root().join("docs/rules.md"), &page).unwrap();
    }
    assert!(
        read("docs/rules.md") == page,
        "docs/rules.md is stale; INSTA_UPDATE=always rewrites it"
    );
}

#[test]
fn the_readme_shows_what_its_command_prints() {
    let readme = read("README.md");
    let line = readme
        .lines()
        .find_map(|line| line.strip_prefix("cargo run -p cargo-schemalint -- "))
        .unwrap();
    let arguments: Vec<&str> = line.split_whitespace().take_while(|word| *word != "#").collect();
    let run =
        schemalint_tests::Run::of(sandbox(&[]).command(&arguments).current_dir(root())).exits(2);
    assert!(readme.contains(&run.stdout), "{}", run.stdout);
}

#[test]
fn the_example_config_works() {
    let page = cases(&read("docs/configuration.md"));
    let config = page.iter().find_map(|case| case.files.get("schemalint.yaml")).unwrap();
    let sandbox = sandbox(&[
        ("schemalint.yaml", config),
        ("migrations/1_init.sql", "CREATE TABLE users (id BIGINT);"),
        ("schema.yaml", "dialect: lance\ntables:\n  people:\n    columns: { id: int64 }\n"),
    ]);
    let schema = sandbox.run(&["schema"]).exits(0).stdout;
    assert!(schema.contains("users") && schema.contains("people"), "{schema}");
}

#[test]
fn links_lead_somewhere() {
    let docs = std::fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    for page in docs
        .chain([root().join("README.md")])
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
    {
        let text = std::fs::read_to_string(&page).unwrap();
        let prose: String =
            text.split("```").step_by(2).flat_map(|part| part.split('`').step_by(2)).collect();
        for target in prose
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next())
            .filter(|target| !target.starts_with("http"))
        {
            assert!(
                page.parent().unwrap().join(target).exists(),
                "{} links to {target}",
                page.display()
            );
        }
    }
}
