//! Times us beside PySINDy, Python EPDE, SciPy, PASTIS and Operon.

mod contest;
mod fits;
mod forms;
mod peer;
mod stochastic;

use anyhow::{Context, Result};
use clap::Args;
use clap::builder::PossibleValuesParser;
use epde::Experiment;
use epde::outcome::significant;

use self::contest::{Contest, Pair};
use self::peer::Peer;
use crate::document::{self, Body, Section, row};
use crate::inputs::Input;

/// What to time.
#[derive(Args)]
pub struct Options {
    /// The peers. Each is installed from PyPI under target/peers when it is first needed.
    #[arg(long, value_delimiter = ',', default_value = "pysindy,epde,scipy,pastis,operon")]
    peer: Vec<Peer>,
    /// The cases. Default: all. Python EPDE meets only the four of the paper, PASTIS only stochastic-lorenz, and
    /// Operon only free-form.
    #[arg(long, value_delimiter = ',', value_parser = cases())]
    case: Vec<String>,
    /// The noise in per cent of each sample's magnitude.
    #[arg(long, default_value_t = 0.0)]
    noise: f64,
    /// The CPU seconds after which a peer's run is cut short.
    #[arg(long, default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..))]
    time_limit: u32,
}

/// Beside the paper's cases: long records, and a system in two space dimensions.
const OTHERS: [(&str, Input); 3] =
    [("series", Input::Series(100_000)), ("line", Input::Line(500, 1_024)), ("plane", Input::Plane(50, 64))];

const STOCHASTIC: &str = "stochastic-lorenz";
const FREE_FORM: &str = "free-form";

fn cases() -> PossibleValuesParser {
    let paper = epde_catalogue::paper().into_iter().map(|problem| problem.name);
    PossibleValuesParser::new(
        paper
            .chain(OTHERS.map(|(name, _)| name))
            .chain(fits::CASES.map(|case| case.name))
            .chain([STOCHASTIC, FREE_FORM]),
    )
}

fn cells(case: &str, (work, ours, theirs): Pair) -> Vec<String> {
    let bound = if theirs.cut { "over " } else { "" };
    let ratio = format!("{bound}{}", significant(theirs.seconds / ours.seconds, 2));
    let [own, other] = [&ours, &theirs].map(|entry| significant(1e3 * entry.seconds, 3));
    let memory = ours.peak_mib.zip(theirs.peak_mib).map(|(own, other)| format!("{own:.0} / {other:.0}"));
    let other = format!("{bound}{other}");
    row([case, &work, &own, &ours.answer, &other, &theirs.answer, &ratio, &memory.unwrap_or_default()])
}

pub fn run(options: &Options) -> Result<()> {
    let folder = crate::workspace().join("target/bench");
    let exchange = folder.join("exchange");
    std::fs::create_dir_all(&exchange).with_context(|| format!("cannot create {}", exchange.display()))?;
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let mut rows = vec![row([
        "Case",
        "Ours / peer",
        "Ours, ms",
        "Our answer",
        "Peer, ms",
        "Its answer",
        "Speed-up",
        "Peak MiB",
    ])];
    let paper = epde_catalogue::paper().into_iter().map(|problem| (problem.name, problem.truth, None));
    for (name, truth, input) in paper.chain(OTHERS.map(|(name, input)| (name, input.truth(), Some(input)))) {
        if !crate::selects(&options.case, &name.to_owned()) {
            continue;
        }
        let mut experiment = if input.is_some() { Experiment::default() } else { crate::config(name)? };
        let clean = input.map_or_else(|| Ok(experiment.load()?.dataset), Input::dataset)?;
        experiment.data.window.clear();
        let experiment = crate::with_noise(experiment, options.noise);
        let contest = Contest::new(experiment, clean, truth, &exchange, options.time_limit.into())?;
        for peer in options
            .peer
            .iter()
            .filter(|&&peer| peer == Peer::Pysindy || (input.is_none() && peer == Peer::Epde))
        {
            eprintln!("{name} against {peer:?}");
            let pairs = one_thread.install(|| match peer {
                Peer::Pysindy => contest.against_pysindy(),
                Peer::Epde => contest.against_epde(),
                Peer::Scipy | Peer::Pastis | Peer::Operon => Ok(Vec::new()),
            });
            rows.extend(pairs?.into_iter().map(|pair| cells(name, pair)));
        }
    }
    for case in fits::CASES.iter().filter(|case| crate::selects(&options.case, &case.name.to_owned())) {
        if options.peer.contains(&Peer::Scipy) {
            rows.push(cells(
                case.name,
                one_thread.install(|| case.against_scipy(&exchange, options.time_limit.into()))?,
            ));
        }
    }
    if options.peer.contains(&Peer::Pastis) && crate::selects(&options.case, &STOCHASTIC.to_owned()) {
        let pair = one_thread.install(|| stochastic::against_pastis(&exchange, options.time_limit.into()))?;
        rows.push(cells(STOCHASTIC, pair));
    }
    if options.peer.contains(&Peer::Operon) && crate::selects(&options.case, &FREE_FORM.to_owned()) {
        let pair = one_thread.install(|| forms::against_operon(&exchange, options.time_limit.into()))?;
        rows.push(cells(FREE_FORM, pair));
    }
    let note = "CPU time on one thread, without imports and the reading of files. An answer is right if it has \
        exactly the true terms: ours is the recommendation, and Python EPDE's is any member of its front, \
        without the bias that it always fits. Operon's is any member of its fronts that holds the true terms.";
    let section = Section::new("times", format!("At {}% noise", options.noise), note, Body::Table(rows));
    print!("{}", section.markdown());
    document::write(&folder, "Speed beside the peers", "From cargo xtask bench.", &[section])
}
