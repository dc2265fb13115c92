//! Compiles each case with rustc, and compares its errors with those in the `.stderr` beside it.

use std::fs;
use std::path::Path;

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            copy(&from, &to);
        } else {
            fs::copy(from, to).unwrap();
        }
    }
}

/// One test, because trybuild compiles every case as the same crate, whose files are set here.
#[test]
fn each_case_gives_its_errors() {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let package = target.join("tests/trybuild").join(env!("CARGO_PKG_NAME"));
    copy(Path::new("tests/project"), &package);
    let cases = trybuild::TestCases::new();
    cases.pass("tests/ok/*.rs");
    cases.compile_fail("tests/errors/*.rs");
    drop(cases);

    fs::write(package.join("schemalint.yaml"), "databases: { app: { schema: [queries] } }")
        .unwrap();
    let cases = trybuild::TestCases::new();
    cases.pass("tests/unwatched/exported.rs");
    cases.compile_fail("tests/unwatched/migrations.rs");
}
