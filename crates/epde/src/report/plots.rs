//! Curves, colour maps and the Pareto front, as inline SVG.

use base64::Engine;
use epde_data::{Axis, Grid};
use maud::{Markup, html};
use ndarray::ArrayViewD;

use super::frame::{ACROSS, Frame, Scale, UP};
use crate::outcome::{extent, significant};
use crate::{Error, Outcome};

/// The most points drawn of one curve.
const CURVE_POINTS: usize = 2000;
/// The pixels on each side of a colour map.
const PIXELS: u32 = 200;
/// How many colours the style sheet has for curves.
const COLOURS: usize = 6;
/// Evenly spaced stops of the viridis colour map.
const RAMP: [[f64; 3]; 5] =
    [[68.0, 1.0, 84.0], [59.0, 82.0, 139.0], [33.0, 145.0, 140.0], [94.0, 201.0, 98.0], [253.0, 231.0, 37.0]];

/// Named values on a grid.
pub(super) struct Layer<'a> {
    pub name: String,
    pub grid: &'a Grid,
    pub values: ArrayViewD<'a, f64>,
}

/// The layers as curves in one plot if there is one axis, and otherwise as colour maps on one scale.
pub(super) fn layers(title: &str, axes: &[Axis], layers: &[Layer]) -> Result<Markup, Error> {
    on_scale(title, range_of(layers), axes, layers)
}

/// Data and a solution, on a scale that a runaway solution cannot stretch beyond use.
pub(super) fn beside(title: &str, axes: &[Axis], pair: [Layer; 2]) -> Result<Markup, Error> {
    let ([low, high], [least, most]) = (range_of(&pair[..1]), range_of(&pair));
    let reach = (high - low) / 2.0;
    on_scale(title, [least.max(low - reach), most.min(high + reach)], axes, &pair)
}

fn range_of(layers: &[Layer]) -> [f64; 2] {
    extent(layers.iter().flat_map(|layer| &layer.values).copied().filter(|v| v.is_finite()))
}

fn on_scale(title: &str, range: [f64; 2], axes: &[Axis], layers: &[Layer]) -> Result<Markup, Error> {
    if let [axis] = axes {
        return Ok(curves(Scale::padded(title, range), *axis, layers));
    }
    Ok(html! { @for layer in layers { (colour_map(title, range, axes, layer)?) } })
}

fn curves(y: Scale, axis: Axis, layers: &[Layer]) -> Markup {
    let along = layers.iter().flat_map(|layer| layer.grid.coordinates(0)).copied();
    let frame = Frame { x: Scale::exact(axis, extent(along)), y };
    let marks = html! {
        @for (i, layer) in layers.iter().enumerate() {
            @let points = layer.grid.coordinates(0).iter().zip(&layer.values).map(|(&x, &y)| [x, y]);
            path class={ "curve c" (i % COLOURS) } d=(path(&frame, points.step_by(layer.grid.len().div_ceil(CURVE_POINTS)))) {}
        }
    };
    let legend = html! {
        @for (i, layer) in layers.iter().enumerate() { span class={ "key c" (i % COLOURS) } { (layer.name) } " " }
    };
    frame.figure(legend, marks)
}

/// A line through the points, broken where one is missing or off the scale. A point on its own shows as a dot.
fn path(frame: &Frame, points: impl Iterator<Item = [f64; 2]>) -> String {
    let mut joined = false;
    let step = |point| {
        let [x, y] = frame.place(point);
        let was_joined = std::mem::replace(&mut joined, (UP[1]..=UP[0]).contains(&y));
        joined.then(|| if was_joined { format!("L{x} {y}") } else { format!("M{x} {y}h0") })
    };
    points.filter_map(step).collect()
}

/// The last two axes, at the middle of any others.
fn colour_map(title: &str, [low, high]: [f64; 2], axes: &[Axis], layer: &Layer) -> Result<Markup, Error> {
    let (grid, first) = (layer.grid, axes.len() - 2);
    let scale = |a: usize| Scale::exact(axes[a], extent(grid.coordinates(a).iter().copied()));
    let frame = Frame { x: scale(first), y: scale(first + 1) };
    let nearest = |axis: usize, scale: &Scale, pixel: u32| {
        let (coordinates, wanted) =
            (grid.coordinates(axis), scale.at((f64::from(pixel) + 0.5) / f64::from(PIXELS)));
        let above = coordinates.partition_point(|&c| c < wanted).clamp(1, coordinates.len() - 1);
        above - usize::from(wanted - coordinates[above - 1] < coordinates[above] - wanted)
    };
    let mut index: Vec<usize> = grid.shape().iter().map(|len| len / 2).collect();
    let mut pixels = Vec::new();
    for row in (0..PIXELS).rev() {
        index[first + 1] = nearest(first + 1, &frame.y, row);
        for column in 0..PIXELS {
            index[first] = nearest(first, &frame.x, column);
            pixels.extend(colour((layer.values[&index[..]] - low) / (high - low).max(f64::MIN_POSITIVE)));
        }
    }
    let caption = html! {
        (title) ", " (layer.name)
        @for a in 0..first { ", " (axes[a]) " = " (significant(grid.coordinates(a)[index[a]], 4)) }
        span.bar { (significant(low, 3)) i {} (significant(high, 3)) }
    };
    let image = html! {
        image x=(ACROSS[0]) y=(UP[1]) width=(ACROSS[1] - ACROSS[0]) height=(UP[0] - UP[1])
            preserveAspectRatio="none" href=(png_uri(&pixels)?) {}
    };
    Ok(frame.figure(caption, image))
}

/// The RGBA colour at a fraction of the ramp; clear for a missing value.
fn colour(fraction: f64) -> [u8; 4] {
    if !fraction.is_finite() {
        return [0; 4];
    }
    let place = fraction.clamp(0.0, 1.0) * (RAMP.len() - 1) as f64;
    let stop = (place as usize).min(RAMP.len() - 2);
    let mix = |c: usize| (RAMP[stop][c] + (place - stop as f64) * (RAMP[stop + 1][c] - RAMP[stop][c])) as u8;
    [mix(0), mix(1), mix(2), u8::MAX]
}

fn png_uri(pixels: &[u8]) -> Result<String, Error> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, PIXELS, PIXELS);
    encoder.set_color(png::ColorType::Rgba);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(pixels));
    written.map_err(|error| Error::Report(error.to_string()))?;
    Ok(format!("data:image/png;base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes)))
}

/// Misfit against complexity, with the recommendation ringed.
pub(super) fn front(outcome: &Outcome) -> Markup {
    let points: Vec<_> = (outcome.front.iter())
        .filter_map(|model| Some(([model.complexity, model.misfit.filter(|&m| m > 0.0)?.log10()], model)))
        .collect();
    let range = |side: usize| extent(points.iter().map(|(point, _)| point[side]));
    let frame = Frame {
        x: Scale::padded("complexity", range(0)),
        y: Scale::decades(outcome.misfit_name(), range(1)),
    };
    let marks = html! {
        @for (point, model) in &points {
            @let [x, y] = frame.place(*point);
            @if outcome.recommends(model) { circle.pick cx=(x) cy=(y) r="9" {} }
            circle.model cx=(x) cy=(y) r="4" { title { (model) } }
        }
    };
    frame.figure(html! { "Lower is better, left is simpler." @if outcome.model.is_some() { " The ring marks the recommendation." } }, marks)
}
