//! Times us beside PySINDy and Python EPDE.

mod contest;
mod peer;

use anyhow::{Context, Result};
use clap::Args;
use epde::outcome::significant;

use self::contest::{Contest, Pair};
use self::peer::Peer;
use crate::document::{self, Body, Section, row};

/// What to time.
#[derive(Args)]
pub struct Options {
    /// The peers. Each is installed from PyPI under target/peers when it is first needed.
    #[arg(long, value_delimiter = ',', default_value = "pysindy,epde")]
    peer: Vec<Peer>,
    /// The cases. Default: all.
    #[arg(long, value_delimiter = ',', value_parser = crate::paper_cases())]
    case: Vec<String>,
    /// The noise in per cent of each sample's magnitude.
    #[arg(long, default_value_t = 0.0)]
    noise: f64,
    /// The CPU seconds after which a peer's run is cut short.
    #[arg(long, default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..))]
    time_limit: u32,
}

fn cells(case: &str, (work, ours, theirs): Pair) -> Vec<String> {
    let bound = if theirs.cut { "over " } else { "" };
    let ratio = format!("{bound}{}", significant(theirs.seconds / ours.seconds, 2));
    let [own, other] = [&ours, &theirs].map(|entry| significant(1e3 * entry.seconds, 3));
    row([case, &work, &own, &ours.answer, &format!("{bound}{other}"), &theirs.answer, &ratio])
}

pub fn run(options: &Options) -> Result<()> {
    let folder = crate::workspace().join("target/bench");
    let exchange = folder.join("exchange");
    std::fs::create_dir_all(&exchange).with_context(|| format!("cannot create {}", exchange.display()))?;
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let mut rows =
        vec![row(["Case", "Ours / peer", "Ours, ms", "Our answer", "Peer, ms", "Its answer", "Speed-up"])];
    for problem in epde_catalogue::paper() {
        if !crate::selects(&options.case, &problem.name.to_owned()) {
            continue;
        }
        let experiment = crate::with_noise(crate::config(problem.name)?, options.noise);
        let contest = Contest::new(experiment, problem.truth, &exchange, options.time_limit.into())?;
        for peer in &options.peer {
            eprintln!("{} against {peer:?}", problem.name);
            let pairs = one_thread.install(|| match peer {
                Peer::Pysindy => contest.against_pysindy(),
                Peer::Epde => contest.against_epde(),
            });
            rows.extend(pairs?.into_iter().map(|pair| cells(problem.name, pair)));
        }
    }
    let note = "CPU time on one thread, without imports and the reading of files. An answer is right if it has \
        exactly the true terms: ours is the recommendation, and Python EPDE's is any member of its front, \
        without the bias that it always fits.";
    let section = Section::new("times", format!("At {}% noise", options.noise), note, Body::Table(rows));
    print!("{}", section.markdown());
    document::write(&folder, "Speed beside the peers", "From cargo xtask bench.", &[section])
}
