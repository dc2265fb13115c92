//! A progress line for an apply. It is drawn only on a terminal.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use schemalint_runtime::Event;

use crate::cli::Options;
use crate::output::{self, plain};

pub struct Progress {
    bar: ProgressBar,
    is_quiet: bool,
}

impl Progress {
    pub fn new(options: &Options) -> Self {
        let bar = if options.quiet { ProgressBar::hidden() } else { ProgressBar::new_spinner() };
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Self { bar, is_quiet: options.quiet }
    }

    pub fn show(&self, event: Event<'_>) {
        match event {
            Event::Waiting if !self.is_quiet => {
                self.bar.suspend(|| output::note("waiting for another apply's lease on the store"));
            }
            Event::Validating { table } => self.begin(format!("checking the rows of `{table}`"), 0),
            Event::Started { index, count, step } => {
                self.begin(format!("[{}/{count}] {}", index + 1, step.summary), step.rewrite_bytes);
            }
            Event::Wrote { bytes } => self.bar.inc(bytes),
            Event::Proving { name } => self.begin(format!("proving that `{name}` is erased"), 0),
            _ => {}
        }
    }

    fn begin(&self, message: String, bytes: u64) {
        let template = match bytes {
            0 => "{spinner} {msg} {elapsed}",
            _ => "{spinner} {msg} {wide_bar} {decimal_bytes}/{decimal_total_bytes} {elapsed}",
        };
        self.bar.set_style(
            ProgressStyle::with_template(template)
                .unwrap_or_else(|_| ProgressStyle::default_spinner()),
        );
        self.bar.reset();
        self.bar.set_length(bytes);
        self.bar.set_message(plain(&message).into_owned());
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
