//! The runs of a series with the models' solutions, their phase portrait, and the spectrum of the residual.

use epde_core::{Jet, Samples, Symbols};
use epde_data::{Dataset, GridRun, Run};
use epde_diff::{Spline, power_spectrum};
use maud::{Markup, html};

use super::chart::{Chart, DATA, GREY, INPUT, MODEL, Mark, Scale, WIDTH, key};
use super::solutions::{Solved, Stretch};
use crate::outcome::{Noise, Z_95, extent, significant};
use crate::{Error, Outcome};

/// With more runs than this, all share one plot.
const MOST_APART: usize = 12;
/// A run of at most so many samples shows each as a dot, and one of more than the second number can be zoomed.
const SPARSE: usize = 300;
const LONG: usize = 1500;
/// The most dots in one plot, and the width that all zoomed plots share.
const MOST_DOTS: usize = 4000;
const ZOOMED: usize = 48_000;
/// The fewest samples that have a spectrum.
const FEWEST_FOR_SPECTRUM: usize = 32;
const BREAK: f64 = f64::NAN;

pub struct Series<'a> {
    pub outcome: &'a Outcome,
    pub dataset: &'a Dataset,
    /// The names and the runs, with the hidden fields.
    pub symbols: &'a Symbols,
    pub runs: &'a [GridRun],
    pub solved: &'a [Solved<'a>],
}

impl Series<'_> {
    pub fn section(&self) -> Result<Markup, Error> {
        let all = Vec::from_iter(0..self.runs.len());
        let groups = Vec::from_iter(all.chunks(if all.len() > MOST_APART { all.len() } else { 1 }));
        let variables = 0..self.symbols.variables.len();
        let zoomed = (ZOOMED / (groups.len() * variables.len())).max(4 * WIDTH as usize);
        Ok(html! {
            p.note {
                "Each run is solved from its first state, which is estimated from the data, and afresh after each cut. "
                "The band should hold 95% of the samples. The solution of a chaotic system leaves the data in time, "
                "however right its law."
            }
            @for group in groups {
                @if all.len() > 1 { h3 { @if let [run] = group { "Run " (run + 1) } @else { "All " (all.len()) " runs" } } }
                @let charts = Vec::from_iter(variables.clone().map(|variable| self.chart(group, variable)));
                div.figures { @for (chart, caption) in &charts { (chart.figure(caption.clone(), None)?) } }
                @let samples = group.iter().map(|&run| self.runs[run].grid.len()).max().unwrap_or(0);
                @if samples > LONG {
                    details {
                        summary { "Zoom in" }
                        @for (chart, _) in &charts { (chart.strip((3 * samples).min(zoomed) as u32)?) }
                    }
                }
            }
            h3 { "Phase portrait and residual" }
            div.figures {
                (self.portrait()?)
                @for field in 0..self.symbols.fields { (self.spectrum(field)?) }
            }
        })
    }

    /// The position of a variable in the data, unless it is hidden.
    fn measured(&self, variable: usize) -> Option<usize> {
        self.dataset.variables().iter().position(|own| own.name == self.symbols.variables[variable])
    }

    fn label(&self, variable: usize) -> &str {
        self.measured(variable)
            .map_or(&self.symbols.variables[variable], |own| &self.dataset.variables()[own].label)
    }

    /// The samples of a variable as they were read, or the estimate of a hidden one.
    fn samples(&self, run: usize, variable: usize) -> Vec<[f64; 2]> {
        let Some(own) = self.measured(variable) else {
            let states = self.outcome.model.iter().flat_map(|model| &model.hidden);
            let courses = states
                .filter(|state| state.name == self.symbols.variables[variable])
                .flat_map(|state| state.runs.get(run));
            return courses
                .flat_map(|own| own.times.iter().zip(&own.values).map(|(&t, &y)| [t, y]))
                .collect();
        };
        let run = &self.dataset.runs()[run];
        let times = match run {
            Run::Grid(run) => run.grid.coordinates(0).to_vec(),
            Run::Scattered(run) => run.points.column(0).to_vec(),
        };
        let mut points = Vec::from_iter(times.into_iter().zip(&run.values(own)).map(|(t, &y)| [t, y]));
        points.retain(|[_, value]| !value.is_nan());
        points.sort_by(|a, b| a[0].total_cmp(&b[0]));
        points
    }

    fn chart(&self, runs: &[usize], variable: usize) -> (Chart, Markup) {
        let (summary, is_field) = (
            self.measured(variable).map(|own| &self.outcome.data.variables[own]),
            variable < self.symbols.fields,
        );
        let samples = Vec::from_iter(runs.iter().map(|&run| self.samples(run, variable)));
        let (colour, held) =
            (if is_field { DATA } else { INPUT }, summary.is_some_and(|own| own.steps.is_some()));
        let stride = samples.iter().map(Vec::len).sum::<usize>().div_ceil(MOST_DOTS).max(1);
        let mark = |points: &Vec<[f64; 2]>| match points.len() {
            _ if held => {
                Mark::Curve(points.windows(2).flat_map(|p| [p[0], [p[1][0], p[0][1]]]).collect(), colour)
            }
            ..=SPARSE if summary.is_some() => {
                Mark::Dots(points.iter().copied().step_by(stride).collect(), colour)
            }
            _ => Mark::Curve(points.clone(), colour),
        };
        let cuts = Vec::from_iter(self.outcome.data.cuts.iter().filter(|cut| runs.contains(&(cut.run - 1))));
        let marks = samples.iter().map(mark).chain(cuts.iter().map(|cut| Mark::Rule(cut.time))).collect();

        let solved = self.solved.iter().filter(|_| is_field);
        let noise = summary.and_then(|own| own.noise.as_ref()).filter(|_| runs.len() == 1);
        let layer = |own: &Solved| {
            let stretches = || runs.iter().flat_map(|&run| own.stretches(run));
            let bands = stretches()
                .filter(|_| self.outcome.recommends(own.model))
                .filter_map(|own| band(own, variable, noise));
            let line = stretches().flat_map(|own| course(own, variable).into_iter().chain([[BREAK; 2]]));
            (own.number, bands.chain([Mark::Curve(line.collect(), MODEL)]).collect())
        };
        // A runaway solution must not stretch the scale beyond use.
        let [low, high] = extent(samples.iter().flatten().map(|point| point[1]));
        let first = solved.clone().take(1).flat_map(|own| runs.iter().flat_map(|&run| own.stretches(run)));
        let reach = first
            .flat_map(|own| course(own, variable))
            .map(|[_, y]| y.max(1.5 * low - 0.5 * high).min(1.5 * high - 0.5 * low));
        let times =
            extent(runs.iter().flat_map(|&run| extent(self.runs[run].grid.coordinates(0).iter().copied())));
        let (x, y) = (
            Scale::exact(self.symbols.axes[0], times),
            Scale::around(self.label(variable), reach.chain([low, high])),
        );
        let caption = html! {
            @if !is_field { (key(INPUT, "input")) }
            @else if summary.is_some() { (key(DATA, "data")) }
            @else if !low.is_nan() { (key(DATA, "not measured, and estimated from the other fields")) }
            @else { "not measured; " }
            @if is_field { (key(MODEL, "solution")) }
            @if !cuts.is_empty() { (key(GREY, "cut")) }
            @for own in solved.clone() {
                @let residuals = Vec::from_iter(runs.iter().flat_map(|&run| own.residual(run, &self.runs[run], variable)));
                @if let Some(error) = root_mean_square(&residuals) {
                    span class={ "model m" (own.number) } { "The solution misses by " (significant(error, 2)) " (root mean square)." }
                }
            }
        };
        (Chart { x, y, marks, models: solved.map(layer).collect() }, caption)
    }

    /// The first two fields against each other, or a lone one against its rate.
    fn portrait(&self) -> Result<Markup, Error> {
        let (rate, lone) = (Jet::along(0, 0, 1), self.symbols.fields == 1);
        let shown = Vec::from_iter((0..self.runs.len()).step_by(self.runs.len().div_ceil(MOST_APART)));
        let data = |&run: &usize| {
            let run = &self.runs[run].cropped(0, 0..self.runs[run].grid.len().min(MOST_DOTS)).ok()?;
            let second = match lone {
                true => Samples::differentiated(run, &[rate], &Spline).ok()?.get(rate)?.clone(),
                false => run.values[1].clone(),
            };
            Some(Vec::from_iter(run.values[0].iter().zip(&second).map(|(&x, &y)| [x, y])))
        };
        let points = Vec::from_iter(shown.iter().filter_map(data).flatten());
        let points =
            Vec::from_iter(points.iter().copied().step_by(points.len().div_ceil(MOST_DOTS / 4).max(1)));
        let orbit = |own: &Stretch| {
            let first = course(own, 0);
            let slope = |pair: &[[f64; 2]]| {
                [pair[0][1].midpoint(pair[1][1]), (pair[1][1] - pair[0][1]) / (pair[1][0] - pair[0][0])]
            };
            match lone {
                true => Vec::from_iter(first.windows(2).map(slope)),
                false => first.iter().zip(course(own, 1)).map(|(a, b)| [a[1], b[1]]).collect(),
            }
        };
        let orbits =
            |own: &Solved| Vec::from_iter(shown.iter().flat_map(|&run| own.stretches(run)).map(orbit));
        let known = Vec::from_iter(points.iter().copied().filter(|[x, y]| !(x + y).is_nan()));
        let spanned = if known.is_empty() {
            self.solved.iter().take(1).flat_map(orbits).flatten().collect()
        } else {
            known
        };
        let second = if lone { self.symbols.term_text(&rate.into()) } else { self.label(1).to_owned() };
        let scale = |label: &str, side: usize| Scale::around(label, spanned.iter().map(|point| point[side]));
        let layer = |own: &Solved| {
            (own.number, orbits(own).into_iter().map(|path| Mark::Path(path, MODEL)).collect())
        };
        let chart = Chart {
            x: scale(self.label(0), 0),
            y: scale(&second, 1),
            marks: vec![Mark::Dots(points, DATA)],
            models: self.solved.iter().map(layer).collect(),
        };
        chart.figure(html! { (key(DATA, if lone { "data, with the slope of a spline" } else { "data" })) (key(MODEL, "solution")) }, None)
    }

    /// Of the longest run that is sampled evenly.
    fn spectrum(&self, field: usize) -> Result<Markup, Error> {
        let even = self.runs.iter().enumerate().filter(|(_, run)| run.grid.len() >= FEWEST_FOR_SPECTRUM);
        let longest = even
            .filter_map(|(i, run)| Some((i, run, run.grid.step(0)?)))
            .max_by_key(|(_, run, _)| run.grid.len());
        let Some(((position, run, step), own)) = longest.zip(self.measured(field)) else {
            return Ok(html! {});
        };
        let of_model = |own: &Solved| {
            let residual = Vec::from_iter(own.residual(position, run, field));
            Vec::from_iter(power_spectrum(&residual, step).into_iter().map(|point| point.map(f64::log10)))
        };
        let spectra = Vec::from_iter(self.solved.iter().map(of_model));
        let sigma = self.outcome.data.variables[own].noise.as_ref().and_then(|noise| noise.sigma);
        let level = sigma.map_or(f64::NAN, |sigma| 2.0 * sigma.log10());
        let x = Scale::decades(
            format!("cycles for each unit of {}", self.symbols.axes[0]),
            spectra.iter().flatten().map(|point| point[0]),
        );
        let y = Scale::decades("power", spectra.iter().flatten().map(|point| point[1]).chain([level]));
        let marks = vec![Mark::Curve(x.range.map(|end| [end, level]).into(), GREY)];
        let models = self
            .solved
            .iter()
            .zip(spectra)
            .map(|(own, spectrum)| (own.number, vec![Mark::Curve(spectrum, MODEL)]));
        let caption = html! {
            (key(MODEL, &format!("spectrum of what the solution leaves of {}", self.label(field))))
            @if sigma.is_some() { (key(GREY, "white noise")) }
        };
        Chart { x, y, marks, models: models.collect() }.figure(caption, None)
    }
}

/// A field's solution, or one path of a stochastic law.
fn course(Stretch { simulation, .. }: &Stretch, field: usize) -> Vec<[f64; 2]> {
    let values = simulation.ensemble.get(field).map_or(&simulation.solution.values[field], |[.., path]| path);
    simulation.solution.grid.coordinates(0).iter().zip(values).map(|(&t, &y)| [t, y]).collect()
}

/// Where 95% of the readings should lie, by their noise and by the errors of a fit's parameters.
fn band(stretch: &Stretch, field: usize, noise: Option<&Noise>) -> Option<Mark> {
    let (simulation, points) = (&stretch.simulation, course(stretch, field).into_iter().enumerate());
    if let Some([low, high, _]) = simulation.ensemble.get(field) {
        return Some(Mark::Band(points.map(|(i, [t, _])| [t, low[[i]], high[[i]]]).collect(), MODEL));
    }
    let errors = simulation.errors.get(field);
    let ends = |(i, [t, y]): (usize, [f64; 2])| {
        let variance =
            noise.map_or(0.0, |noise| noise.variance(y)) + errors.map_or(0.0, |errors| errors[[i]].powi(2));
        [t, y - Z_95 * variance.sqrt(), y + Z_95 * variance.sqrt()]
    };
    (noise.is_some() || errors.is_some()).then(|| Mark::Band(points.map(ends).collect(), MODEL))
}

/// Of the values that are not NaN, if there are any.
pub fn root_mean_square<'a>(values: impl IntoIterator<Item = &'a f64>) -> Option<f64> {
    let present = values.into_iter().filter(|value| !value.is_nan());
    let (count, squares) =
        present.fold((0.0, 0.0), |(count, squares), value| (count + 1.0, squares + value * value));
    (count > 0.0).then(|| f64::sqrt(squares / count))
}
