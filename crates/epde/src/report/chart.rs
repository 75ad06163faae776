//! Plots as inline SVG, drawn by plotters. A plot is a stack of layers on the same axes, so that the style sheet can
//! show one model's solution at a time.

use maud::{Markup, PreEscaped, html};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

use crate::Error;
use crate::outcome::short;
use crate::outcome::{extent, significant};

/// Sizes are in half pixels, since plotters rounds to whole ones.
pub const WIDTH: u32 = 920;
const HEIGHT: u32 = 540;
const LEFT: u32 = 150;
const BELOW: u32 = 84;
const MARGIN: u32 = 22;
/// The plotting area of a plot of the usual width: its left, top, width and height.
pub const AREA: [u32; 4] = [LEFT + MARGIN, MARGIN, WIDTH - LEFT - 2 * MARGIN, HEIGHT - BELOW - 2 * MARGIN];
/// The most points of a line that does not run from left to right.
const MOST_POINTS: usize = 4000;

/// Colours that show on light and on dark pages.
pub const DATA: RGBColor = RGBColor(0x2f, 0x7e, 0xd8);
pub const MODEL: RGBColor = RGBColor(0xe8, 0x71, 0x0a);
pub const INPUT: RGBColor = RGBColor(0x12, 0xa0, 0x6b);
pub const GREY: RGBColor = RGBColor(0x7a, 0x84, 0x96);

/// Something to draw. NaN breaks a line.
#[derive(Clone)]
pub enum Mark {
    /// A line from left to right.
    Curve(Vec<[f64; 2]>, RGBColor),
    /// A line that may turn back.
    Path(Vec<[f64; 2]>, RGBColor),
    Dots(Vec<[f64; 2]>, RGBColor),
    /// Places with the two ends of a band.
    Band(Vec<[f64; 3]>, RGBColor),
    /// A vertical line.
    Rule(f64),
}

/// A labelled interval along one side of a plot.
#[derive(Clone)]
pub struct Scale {
    label: String,
    pub range: [f64; 2],
    /// Whether its positions are decimal logarithms.
    logarithmic: bool,
}

impl Scale {
    /// Exactly this interval, unless it is too narrow to draw.
    pub fn exact(label: impl ToString, [low, high]: [f64; 2]) -> Self {
        let range = match low {
            _ if high - low > 1e-10 * low.abs().max(high.abs()) && (high - low).is_finite() => [low, high],
            _ if low.is_normal() && low.abs() < 1e300 => [low - 0.5 * low.abs(), low + 0.5 * low.abs()],
            _ => [-1.0, 1.0],
        };
        Self { label: label.to_string(), range, logarithmic: false }
    }

    /// The range of some values, with a margin.
    pub fn around(label: impl ToString, values: impl Iterator<Item = f64>) -> Self {
        let [low, high] = extent(values.filter(|value| value.is_finite()));
        Self::exact(label, [low - 0.06 * (high - low), high + 0.06 * (high - low)])
    }

    /// The same of decimal logarithms.
    pub fn decades(label: impl ToString, logarithms: impl Iterator<Item = f64>) -> Self {
        Self { logarithmic: true, ..Self::around(label, logarithms) }
    }

    fn tick(&self, value: f64) -> String {
        let size = self.range[1] - self.range[0];
        match self.logarithmic {
            true => {
                short(significant(10f64.powf(value), 2 + i32::from(size < 0.3)).parse().unwrap_or(f64::NAN))
            }
            false => short(if value.abs() < 1e-9 * size { 0.0 } else { value }),
        }
    }

    fn holds(&self, value: f64) -> bool {
        (self.range[0]..=self.range[1]).contains(&value)
    }
}

pub struct Chart {
    pub x: Scale,
    pub y: Scale,
    /// The marks that are always shown.
    pub marks: Vec<Mark>,
    /// Those of each model, by its number on the page.
    pub models: Vec<(usize, Vec<Mark>)>,
}

type Plot<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

impl Chart {
    pub fn new(x: Scale, y: Scale, marks: Vec<Mark>) -> Self {
        Self { x, y, marks, models: Vec::new() }
    }

    /// The plot above its caption. `beneath` is drawn under it, in its own coordinates.
    pub fn figure(&self, caption: Markup, beneath: Option<Markup>) -> Result<Markup, Error> {
        Ok(html! {
            figure {
                div.stack role="img" aria-label={ (self.y.label) " against " (self.x.label) } {
                    @if let Some(beneath) = beneath { svg viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } { (beneath) } }
                    (self.layers(WIDTH)?)
                }
                figcaption { (caption) }
            }
        })
    }

    /// The plot at a greater width, which scrolls past its vertical axis.
    pub fn strip(&self, width: u32) -> Result<Markup, Error> {
        Ok(html! {
            div.strip {
                div.stack style={ "width:" (width / 2) "px" } { (self.layers(width)?) }
            }
        })
    }

    fn layers(&self, width: u32) -> Result<Markup, Error> {
        Ok(html! {
            div { (self.layer(width, &self.marks, true)?) }
            @if width > WIDTH { div.axis { (self.layer(WIDTH, &[], true)?) } }
            @for (number, marks) in &self.models { div class={ "model m" (number) } { (self.layer(width, marks, false)?) } }
        })
    }

    fn layer(&self, width: u32, marks: &[Mark], with_axes: bool) -> Result<Markup, Error> {
        let mut svg = String::new();
        let draw = |svg: &mut String| -> Drawn {
            let ([left, right], [bottom, top]) = (self.x.range, self.y.range);
            let area = SVGBackend::with_string(svg, (width, HEIGHT)).into_drawing_area();
            let mut builder = ChartBuilder::on(&area);
            builder.margin(MARGIN).y_label_area_size(LEFT).x_label_area_size(BELOW);
            let mut plot = builder.build_cartesian_2d(left..right, bottom..top)?;
            if with_axes {
                let longest =
                    [left, right].map(|end| self.x.tick(end.round()).len()).into_iter().max().unwrap_or(0);
                plot.configure_mesh()
                    .x_labels((width / (40 + 18 * longest.max(4) as u32)) as usize)
                    .y_labels(7)
                    .max_light_lines(0)
                    .bold_line_style(GREY.mix(0.2))
                    .axis_style(GREY)
                    .label_style(("sans-serif", 30).into_font().color(&GREY))
                    .x_label_formatter(&|&value| self.x.tick(value))
                    .y_label_formatter(&|&value| self.y.tick(value))
                    .x_desc(&self.x.label)
                    .y_desc(&self.y.label)
                    .draw()?;
            }
            marks.iter().try_for_each(|mark| self.draw(&mut plot, mark, width))?;
            area.present()
        };
        draw(&mut svg).map_err(|error| Error::Report(error.to_string()))?;
        Ok(PreEscaped(svg))
    }

    fn draw(&self, plot: &mut Plot, mark: &Mark, width: u32) -> Drawn {
        let shows = |[x, y]: &[f64; 2]| self.x.holds(*x) && self.y.holds(*y);
        let pairs = |points: &[[f64; 2]]| Vec::from_iter(points.iter().map(|&[x, y]| (x, y)));
        let column = |x: f64| {
            ((x - self.x.range[0]) / (self.x.range[1] - self.x.range[0]) * f64::from(width / 2)) as i64
        };
        match mark {
            Mark::Curve(points, colour) => {
                let parts = points.split(|point| !shows(point)).filter(|part| !part.is_empty());
                let line = |part| PathElement::new(pairs(&extremes(part, column)), colour.stroke_width(3));
                plot.draw_series(parts.map(line))?
            }
            Mark::Path(points, colour) => {
                let points = &points[..points.len().min(MOST_POINTS)];
                let parts = points.split(|point| !shows(point)).filter(|part| !part.is_empty());
                plot.draw_series(parts.map(|part| PathElement::new(pairs(part), colour.stroke_width(2))))?
            }
            Mark::Dots(points, colour) => {
                let radius = if points.len() > 100 { 3 } else { 6 };
                let shown = points.iter().filter(|point| shows(point));
                plot.draw_series(shown.map(|&[x, y]| Circle::new((x, y), radius, colour.filled())))?
            }
            Mark::Band(points, colour) => {
                let polygon = |part: &[[f64; 3]]| {
                    let columns = Vec::from_iter(part.chunk_by(|a, b| column(a[0]) == column(b[0])));
                    let edge = |side: usize| {
                        columns.iter().map(move |own| {
                            (own[0][0], extent(own.iter().map(|point| point[side]))[side - 1])
                        })
                    };
                    Polygon::new(Vec::from_iter(edge(1).chain(edge(2).rev())), colour.mix(0.2))
                };
                let parts = points.split(|point| point.iter().any(|value| !value.is_finite()));
                plot.draw_series(parts.filter(|part| !part.is_empty()).map(polygon))?
            }
            Mark::Rule(x) => {
                plot.draw_series([PathElement::new(self.y.range.map(|y| (*x, y)), GREY.stroke_width(3))])?
            }
        };
        Ok(())
    }
}

/// The lowest and the highest point in each column, in their order. They draw as all points would.
fn extremes(points: &[[f64; 2]], column: impl Fn(f64) -> i64) -> Vec<[f64; 2]> {
    let of_column = |own: &[[f64; 2]]| {
        let by_height = |&a: &usize, &b: &usize| own[a][1].total_cmp(&own[b][1]);
        let ends = (0..own.len()).min_by(by_height).into_iter().chain((0..own.len()).max_by(by_height));
        Vec::from_iter(std::collections::BTreeSet::from_iter(ends).into_iter().map(|i| own[i]))
    };
    points.chunk_by(|a, b| column(a[0]) == column(b[0])).flat_map(of_column).collect()
}

/// A word of a caption, after a stroke in its colour.
pub fn key(RGBColor(red, green, blue): RGBColor, text: &str) -> Markup {
    html! { span.key style={ "--c:rgb(" (red) "," (green) "," (blue) ")" } { (text) } " " }
}
