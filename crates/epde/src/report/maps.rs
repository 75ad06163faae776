//! Colour maps of fields, of the models' solutions, and of fitted functions.

use base64::Engine;
use epde_core::Symbols;
use epde_data::{Axis, Grid, GridRun};
use maud::{Markup, html};
use ndarray::ArrayViewD;
use plotters::style::colors::colormaps::ViridisRGB;

use super::chart::{AREA, Chart, MODEL, Mark, Scale, key};
use super::series::root_mean_square;
use super::solutions::Solved;
use crate::Error;
use crate::outcome::{FittedFunction, extent, significant};

/// The pixels on each side of a map.
const PIXELS: u32 = 160;

/// Each run's variables, and beside each field the solution and the difference.
pub fn section(symbols: &Symbols, runs: &[GridRun], solved: &[Solved]) -> Result<Markup, Error> {
    Ok(html! {
        p.note {
            "Each run is solved from its smoothed first state. Its ends repeat where the data do, and otherwise follow "
            "the data. The solution of a chaotic system leaves the data in time, however right its law."
        }
        @for (position, run) in runs.iter().enumerate() {
            @if runs.len() > 1 { h3 { "Run " (position + 1) } }
            @for (variable, (name, values)) in symbols.variables.iter().zip(&run.values).enumerate() {
                @let map = |caption: &str, values: ArrayViewD<f64>, range| figure(caption, &symbols.axes, &run.grid, values, range);
                @let range = Some(extent(values.iter().copied())).filter(|[low, _]| !low.is_nan());
                div.figures {
                    @if range.is_some() { (map(&format!("{name}, data"), values.view(), range)?) }
                    @for own in solved.iter().filter(|_| variable < symbols.fields) {
                        @if let [stretch] = own.stretches(position) {
                            @let residual = own.residual(position, run, variable);
                            div class={ "model m" (own.number) } {
                                (map(&format!("{name}, solution"), stretch.simulation.solution.values[variable].view(), range)?)
                            }
                            @if let Some(error) = root_mean_square(&residual) {
                                div class={ "model m" (own.number) } {
                                    (map(&format!("The solution misses by {} (root mean square)", significant(error, 2)), residual.view(), None)?)
                                }
                            }
                        }
                    }
                }
            }
        }
    })
}

/// A function of one axis as a curve in its band, and one of more as a map beside that of the band.
pub fn function(function: &FittedFunction) -> Result<Markup, Error> {
    let FittedFunction { axes, coordinates, values, low, high, .. } = function;
    if let [points] = &coordinates[..] {
        let band = Mark::Band((0..points.len()).map(|i| [points[i], low[i], high[i]]).collect(), MODEL);
        let curve = Mark::Curve(points.iter().zip(values).map(|(&x, &y)| [x, y]).collect(), MODEL);
        let x = Scale::exact(axes[0], extent(points.iter().copied()));
        let y = Scale::around(function.label(), low.iter().chain(high).copied());
        return Chart::new(x, y, vec![band, curve]).figure(key(MODEL, "estimate, in its 95% band"), None);
    }
    let (grid, widths) =
        (Grid::new(coordinates.clone())?, Vec::from_iter(high.iter().zip(values).map(|(a, b)| a - b)));
    let map = |caption: String, values: &[f64]| {
        let values =
            ArrayViewD::from_shape(grid.shape(), values).map_err(|error| Error::Report(error.to_string()))?;
        figure(&caption, axes, &grid, values, None)
    };
    Ok(
        html! { (map(function.label(), values)?) (map(format!("{}, half the width of its 95% band", function.label()), &widths)?) },
    )
}

/// The last two axes, at the middle of any others. The colours span a range, or else the values.
fn figure(
    caption: &str,
    axes: &[Axis],
    grid: &Grid,
    values: ArrayViewD<f64>,
    range: Option<[f64; 2]>,
) -> Result<Markup, Error> {
    let ([low, high], first) = (range.unwrap_or_else(|| extent(values.iter().copied())), axes.len() - 2);
    let scale = |axis: usize| Scale::exact(axes[axis], extent(grid.coordinates(axis).iter().copied()));
    let chart = Chart::new(scale(first), scale(first + 1), Vec::new());
    let nearest = |axis: usize, &Scale { range: [from, to], .. }: &Scale, pixel: u32| {
        let (points, wanted) =
            (grid.coordinates(axis), from + (to - from) * (f64::from(pixel) + 0.5) / f64::from(PIXELS));
        let above = points.partition_point(|&point| point < wanted).min(points.len() - 1);
        above - usize::from(above > 0 && wanted - points[above - 1] < points[above] - wanted)
    };
    let (mut index, mut pixels) = (Vec::from_iter(grid.shape().iter().map(|len| len / 2)), Vec::new());
    for row in (0..PIXELS).rev() {
        index[first + 1] = nearest(first + 1, &chart.y, row);
        for column in 0..PIXELS {
            index[first] = nearest(first, &chart.x, column);
            pixels.push(level((values[&index[..]] - low) / (high - low).max(f64::MIN_POSITIVE)));
        }
    }
    let caption = html! {
        (caption)
        @for axis in 0..first { ", at " (axes[axis]) " = " (significant(grid.coordinates(axis)[index[axis]], 4)) }
        span.bar { (significant(low, 3)) i {} (significant(high, 3)) }
    };
    let [x, y, width, height] = AREA;
    let image = html! { image x=(x) y=(y) width=(width) height=(height) preserveAspectRatio="none" href=(png_uri(&pixels)?) {} };
    chart.figure(caption, Some(image))
}

/// The place in the palette of a fraction of the range. The first is clear, and stands for a missing value.
fn level(fraction: f64) -> u8 {
    if fraction.is_finite() { 1 + (254.0 * fraction.clamp(0.0, 1.0)) as u8 } else { 0 }
}

fn png_uri(pixels: &[u8]) -> Result<String, Error> {
    let colour = |level: u8| ViridisRGB::get_color(f64::from(level) / 255.0);
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, PIXELS, PIXELS);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(Vec::from_iter((0..=u8::MAX).map(colour).flat_map(|own| [own.0, own.1, own.2])));
    encoder.set_trns(vec![0]);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(pixels));
    written.map_err(|error| Error::Report(error.to_string()))?;
    Ok(format!("data:image/png;base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes)))
}
