//! Times a hard drop beside rewriting the whole table, and planning on many tables.
//!
//! `cargo xtask bench stores [MEGABYTES] [RUNS]`. Each measurement is a process of its own, on a fresh
//! copy of the table that has been flushed to the disk and is in the page cache.

#![recursion_limit = "256"]

use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::Instant;

use arrow::array::{RecordBatch, RecordBatchIterator};
use lance::Dataset;
use lance::dataset::{InsertBuilder, NewColumnTransform, WriteMode, WriteParams};
use lance::deps::datafusion::execution::SendableRecordBatchStream;
use schemalint_runtime::{Choices, DataLoss, Store};
use schemalint_store_tests::{Sandbox, batch, hard, ints, target, texts, vectors};

const WIDTH: usize = 768;
const BATCH_ROWS: i64 = 4096;
const FRAGMENT_ROWS: usize = 32 * BATCH_ROWS as usize;
const RUNS: usize = 5;
const WITHOUT: &str =
    "tables: { t: { columns: { id: int64, title: string, embedding: vector(768)? } } }";
const WAYS: [&str; 4] = ["soft", "hard", "rewrite", "rewrite+fsync"];

#[tokio::main]
async fn main() {
    let arguments: Vec<_> =
        std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match &arguments[..] {
        [command, way, store] if command == "measure" => measure(way, store).await,
        rest => {
            let megabytes: i64 =
                rest.first().map_or(1000, |size| size.parse().expect("a size in megabytes"));
            let runs = rest.get(1).map_or(RUNS, |runs| runs.parse().expect("a number of runs"));
            for layout in [Layout::OwnFiles, Layout::OneFile] {
                compare(layout, megabytes * 1_000_000 / (BATCH_ROWS * WIDTH as i64 * 4) + 1, runs)
                    .await;
            }
            many_tables().await;
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Layout {
    /// The vectors were added later, as they are when a job embeds existing text.
    OwnFiles,
    OneFile,
}

async fn compare(layout: Layout, batches: i64, runs: usize) {
    let sandbox = Sandbox::new().await;
    let embeddings = vectors(BATCH_ROWS as usize, WIDTH);
    let rows = move |columns: &'static [usize]| {
        let embeddings = embeddings.clone();
        let make = move |number: i64| -> RecordBatch {
            let range = number * BATCH_ROWS..(number + 1) * BATCH_ROWS;
            let text = [
                ("title", texts("A title, number ", range.clone())),
                ("email?", texts("someone@example.org/", range.clone())),
            ];
            batch(
                [("id", ints(range))]
                    .into_iter()
                    .chain(text)
                    .chain([("embedding?", embeddings.clone())]),
            )
            .project(columns)
            .unwrap()
        };
        let schema = make(0).schema();
        RecordBatchIterator::new((0..batches).map(make).map(Ok), schema)
    };
    let params = WriteParams { max_rows_per_file: FRAGMENT_ROWS, ..WriteParams::default() };
    let first = rows(if layout == Layout::OneFile { &[0, 1, 2, 3] } else { &[0, 1, 2] });
    let mut dataset = Dataset::write(first, &sandbox.table_uri("t"), Some(params)).await.unwrap();
    if layout == Layout::OwnFiles {
        dataset
            .add_columns(NewColumnTransform::Reader(Box::new(rows(&[3]))), None, None)
            .await
            .unwrap();
    }
    sandbox.adopt().await;

    let mut results = vec![Vec::new(); WAYS.len()];
    let mut bytes = 0;
    for _ in 0..runs {
        for (way, results) in WAYS.iter().zip(&mut results) {
            let copy = tempfile::tempdir().unwrap();
            bytes = each_file(sandbox.path(), &|file| {
                let to = copy.path().join(file.strip_prefix(sandbox.path()).unwrap());
                std::fs::create_dir_all(to.parent().unwrap()).unwrap();
                std::fs::copy(file, &to).unwrap();
                flush(&to);
            });
            let output = Command::new(std::env::current_exe().unwrap())
                .args(["measure", way])
                .arg(copy.path())
                .output()
                .unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            results.push(serde_json::from_slice::<(f64, u64)>(&output.stdout).unwrap());
        }
    }
    println!(
        "{layout:?}: {} MB, {} fragments; median of {runs}, and the highest peak",
        bytes / 1_000_000,
        dataset.count_fragments()
    );
    for (way, mut results) in WAYS.iter().zip(results) {
        results.sort_by(|a, b| a.0.total_cmp(&b.0));
        let peak = results.iter().map(|(_, peak)| peak / 1024).max().unwrap_or_default();
        let (least, median, most) = (results[0].0, results[runs / 2].0, results[runs - 1].0);
        println!("  {way:<14}{median:>8.3} s ({least:.3} to {most:.3}) {peak:>6} MiB");
    }
}

/// Prints the seconds that it took, and the process's peak memory in KiB where Linux tells it.
async fn measure(way: &str, location: &str) {
    let began = Instant::now();
    let store = Store::open(location).await.unwrap();
    if let "soft" | "hard" = way {
        let choices = if way == "hard" { hard() } else { Choices::default() };
        let plan = store.plan(&target(WITHOUT), &choices).await.unwrap();
        let report = store.apply(&plan).allow_data_loss(DataLoss::Allowed).run().await.unwrap();
        assert!(report.is_proven() && report.proofs.len() == usize::from(way == "hard"));
    } else {
        let dataset = store.table("t").await.unwrap();
        let rows = dataset
            .scan()
            .project(&["id", "title", "embedding"])
            .unwrap()
            .try_into_stream()
            .await
            .unwrap();
        let params = WriteParams {
            mode: WriteMode::Overwrite,
            max_rows_per_file: FRAGMENT_ROWS,
            ..WriteParams::default()
        };
        let write = InsertBuilder::new(Arc::new(dataset)).with_params(&params);
        let dataset = write.execute_stream(SendableRecordBatchStream::from(rows)).await.unwrap();
        if way == "rewrite+fsync" {
            each_file(Path::new(location), &flush);
        }
        assert!(
            dataset.cleanup_with_policy(Default::default()).await.unwrap().data_files_removed > 0
        );
    }
    let seconds = began.elapsed().as_secs_f64();
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    println!("[{seconds}, {}]", peak.unwrap_or("0"));
}

async fn many_tables() {
    let sandbox = Sandbox::new().await;
    let table = |number| {
        format!(
            "  t{number}: {{ key: [id], columns: {{ id: int64, kind: kind, note: string? }} }}\n"
        )
    };
    let yaml = format!(
        "enums: {{ kind: [k0, k1] }}\ntables:\n{}",
        (0..200).map(table).collect::<String>()
    );
    sandbox.apply(&yaml).await;
    for number in 0..200 {
        sandbox
            .write(
                &format!("t{number}"),
                batch([("id", ints(0..1000)), ("kind", texts("k", 0..1000))]),
            )
            .await;
    }
    let moved = target(&yaml.replace(", note: string?", ""));
    let (mut plans, mut drifts) = (Vec::new(), Vec::new());
    for _ in 0..RUNS {
        let began = Instant::now();
        assert_eq!(sandbox.store.plan(&moved, &Choices::default()).await.unwrap().steps.len(), 200);
        plans.push(began.elapsed());
        let began = Instant::now();
        assert_eq!(sandbox.store.drift(&moved).await.unwrap().len(), 400);
        drifts.push(began.elapsed());
    }
    plans.sort();
    drifts.sort();
    println!(
        "200 tables of 1,000 rows: plan {:.0?}, drift {:.0?}",
        plans[RUNS / 2],
        drifts[RUNS / 2]
    );
}

fn flush(file: &Path) {
    std::fs::File::open(file).unwrap().sync_all().unwrap();
}

/// Gives the files' total size.
fn each_file(folder: &Path, visit: &dyn Fn(&Path)) -> u64 {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let size = |path: std::path::PathBuf| {
        if path.is_dir() {
            return each_file(&path, visit);
        }
        visit(&path);
        path.metadata().unwrap().len()
    };
    entries.map(size).sum()
}
