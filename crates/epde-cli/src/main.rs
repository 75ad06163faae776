//! The `epde` command: arguments, progress and printing.

mod args;
mod commands;
mod example;
mod progress;
mod simulate;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use tracing::Level;

/// The exit status with the verdict `none`, and after an error.
const NO_MODEL: u8 = 1;
const FAILED: u8 = 2;

fn main() -> ExitCode {
    let cli = args::Cli::parse();
    let level = match cli.verbose {
        0 => Level::WARN,
        1 => Level::DEBUG,
        _ => Level::TRACE,
    };
    let logs =
        tracing_subscriber::fmt().with_max_level(level).with_writer(io::stderr).log_internal_errors(false);
    match cli.verbose {
        0 => logs.without_time().with_target(false).init(),
        _ => logs.with_timer(tracing_subscriber::fmt::time::uptime()).init(),
    }
    commands::run(cli).unwrap_or_else(|error| {
        tell(&format!("error: {error}"));
        ExitCode::from(FAILED)
    })
}

/// Writes to standard output. A reader that has left, as `head` does, is no error.
fn emit(text: impl AsRef<[u8]>) -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_ref()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(anyhow::anyhow!("cannot write to standard output: {error}"))
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error, if anyone listens.
fn tell(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}
