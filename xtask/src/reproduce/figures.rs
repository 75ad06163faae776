//! The plots: successes against noise, and the paper's Figure 4.

use std::ops::Range;

use anyhow::Result;
use epde::Experiment;
use epde::config::Forecast;
use epde_core::Equation;
use plotters::prelude::*;

use super::Study;
use super::case::{Case, Method};
use super::runs::Trial;
use super::tally::Pick;
use crate::document::{Body, Section};

/// The pixels of one panel.
const PANEL: (u32, u32) = (420, 320);
const COLOURS: [RGBColor; 5] = [
    RGBColor(47, 126, 216),
    RGBColor(232, 113, 10),
    RGBColor(18, 160, 107),
    RGBColor(204, 95, 160),
    RGBColor(90, 100, 116),
];
/// The end of Figure 4's forecast, which is about as long as the data.
const FORECAST_UNTIL: f64 = 32.0;

type Curve = Vec<(f64, f64)>;

struct Panel {
    title: String,
    curves: Vec<(String, Curve)>,
}

/// Panels in a row, with the same axes' labels and the same vertical scale.
fn plot(panels: &[Panel], [across, up]: [&str; 2], heights: Range<f64>) -> Result<Body> {
    let mut svg = String::new();
    let area =
        SVGBackend::with_string(&mut svg, (PANEL.0 * panels.len() as u32, PANEL.1)).into_drawing_area();
    area.fill(&WHITE)?;
    for (panel, area) in panels.iter().zip(area.split_evenly((1, panels.len()))) {
        let along = || panel.curves.iter().flat_map(|(_, curve)| curve).map(|point| point.0);
        let span = along().fold(f64::INFINITY, f64::min)..along().fold(f64::NEG_INFINITY, f64::max);
        let mut chart = ChartBuilder::on(&area)
            .caption(&panel.title, ("sans-serif", 18))
            .margin(10)
            .x_label_area_size(36)
            .y_label_area_size(48)
            .build_cartesian_2d(span, heights.clone())?;
        chart.configure_mesh().max_light_lines(0).x_desc(across).y_desc(up).draw()?;
        for ((name, curve), colour) in panel.curves.iter().zip(COLOURS.into_iter().cycle()) {
            let style = colour.stroke_width(2);
            let inside = curve.iter().copied().take_while(|point| heights.contains(&point.1));
            let key = move |(x, y)| PathElement::new([(x, y), (x + 16, y)], style);
            chart.draw_series(LineSeries::new(inside, style))?.label(name).legend(key);
        }
        let mut legend = chart.configure_series_labels();
        legend.position(SeriesLabelPosition::LowerRight).background_style(WHITE.mix(0.8)).draw()?;
    }
    area.present()?;
    drop(area);
    Ok(Body::Svg(svg))
}

/// The exact recommendations against the noise, for each case that was run at several levels.
pub fn successes(study: &Study) -> Result<Option<Section>> {
    let panel = |case: &Case| {
        let curve = |method: Method| -> (String, Curve) {
            let points =
                study.levels(case, method).map(|(noise, seeds)| (noise, seeds.exact(Pick::Recommended)));
            (method.name().into(), points.collect())
        };
        Panel { title: case.name().into(), curves: study.methods(case).map(curve).collect() }
    };
    let mut panels: Vec<_> = study.cases.iter().map(panel).collect();
    panels.retain(|panel| panel.curves.iter().any(|(_, curve)| curve.len() > 1));
    if panels.is_empty() {
        return Ok(None);
    }
    let body = plot(&panels, ["noise, %", "exact, % of runs"], -5.0..105.0)?;
    let note = "How often the recommended model has exactly the true terms. Equal curves hide each other.";
    Ok(Some(Section::new("successes", "Successes against noise", note, body)))
}

/// The solution of a system from the end of the clean data.
fn forecast(case: &Case, system: &[Equation]) -> Result<Curve> {
    let mut experiment = Experiment { data: case.data.clone(), ..Experiment::default() };
    let loaded = experiment.load()?;
    let from = loaded.dataset.runs()[0].as_grid().and_then(|run| run.grid.coordinates(0).last().copied());
    let model = Some(case.truth.symbols.equation_text(&system[0]));
    experiment.forecast = Forecast { model, from, until: Some(FORECAST_UNTIL), ..Forecast::default() };
    let run = epde::simulate(&experiment)?.solution;
    Ok(run.grid.coordinates(0).iter().copied().zip(run.values[0].iter().copied()).collect())
}

/// Forecasts of Van der Pol's oscillator by three equations from the published method's fronts.
pub fn figure_4(study: &Study) -> Result<Option<Section>> {
    let Some(case) = study.cases.iter().find(|case| case.name() == "van-der-pol") else { return Ok(None) };
    let trials: Vec<&Trial> =
        study.levels(case, Method::Published).flat_map(|(_, seeds)| seeds.trials).collect();
    let members = || trials.iter().flat_map(|&trial| trial.front.iter().map(move |system| (trial, system)));
    let mut exact: Vec<_> =
        members().filter_map(|member| Some((case.truth.error(member.1)?, member))).collect();
    exact.sort_by(|a, b| a.0.total_cmp(&b.0));
    // A forecast needs an equation for the highest derivative.
    let explicit = |(_, system): &(&Trial, &Vec<Equation>)| system[0].lhs == case.truth.equations[0].lhs;
    let exact: Vec<_> = exact.into_iter().map(|(_, member)| member).filter(explicit).collect();
    let wrong = members().filter(explicit).filter(|(_, system)| case.truth.error(system).is_none());
    let chosen = [
        ("(a) wrong terms", wrong.min_by_key(|(_, system)| system[0].rhs.len())),
        ("(b) true terms, worst coefficients", exact.last().copied()),
        ("(c) true terms, best coefficients", exact.first().copied()),
    ];
    let truth = forecast(case, &case.truth.equations)?;
    let reach = 2.0 * truth.iter().map(|point| point.1.abs()).fold(0.0, f64::max);
    let (mut panels, mut note) = (Vec::new(), "Forecasts from the end of the data.".to_owned());
    for (title, member) in chosen {
        let Some((trial, system)) = member else { continue };
        let text = case.truth.symbols.equation_text_with(&system[0], |_, value| format!("{value:.3}"));
        note += &format!(" {title}, from {}% noise: {text}.", trial.job.noise);
        match forecast(case, system) {
            Ok(curve) => panels.push(Panel {
                title: title.into(),
                curves: vec![("truth".into(), truth.clone()), ("found".into(), curve)],
            }),
            Err(error) => note += &format!(" It has no panel, since {error}."),
        }
    }
    if panels.is_empty() {
        return Ok(None);
    }
    let body = plot(&panels, ["t", "u"], -reach..reach)?;
    Ok(Some(Section::new("figure-4", "Figure 4: Van der Pol forecasts", note, body)))
}
