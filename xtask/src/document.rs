//! Tables and figures, written as Markdown, CSV and HTML.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use maud::{DOCTYPE, PreEscaped, html};

const STYLE: &str =
    "body { font: 15px/1.5 system-ui, sans-serif; max-width: 80rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; display: block; overflow-x: auto }
th, td { text-align: left; padding: .2rem .6rem; border-bottom: 1px solid #dde1e8 }
svg { max-width: 100%; height: auto }";

/// A heading, a note, and a table or a figure under them.
pub struct Section {
    /// The name of its file, without the extension.
    pub file: String,
    pub title: String,
    pub note: String,
    pub body: Body,
}

pub enum Body {
    /// Rows of cells, the first of which is the header.
    Table(Vec<Vec<String>>),
    Svg(String),
}

impl Section {
    pub fn new(file: impl ToString, title: impl ToString, note: impl ToString, body: Body) -> Self {
        Self { file: file.to_string(), title: title.to_string(), note: note.to_string(), body }
    }

    /// Whether it is a table with nothing under its header.
    pub fn is_empty(&self) -> bool {
        matches!(&self.body, Body::Table(rows) if rows.len() < 2)
    }

    pub fn markdown(&self) -> String {
        let line = |cells: &Vec<String>| {
            let cells: Vec<_> =
                cells.iter().map(|cell| cell.replace('*', "\\*").replace('|', "\\|")).collect();
            format!("| {} |\n", cells.join(" | "))
        };
        let body = match &self.body {
            Body::Table(rows) => {
                let rest: String = rows[1..].iter().map(line).collect();
                format!("{}{}|\n{rest}", line(&rows[0]), "|---".repeat(rows[0].len()))
            }
            Body::Svg(_) => format!("![{}]({}.svg)\n", self.title, self.file),
        };
        format!("## {}\n\n{}\n\n{body}", self.title, self.note.replace('*', "\\*"))
    }

    fn write(&self, folder: &Path) -> Result<()> {
        match &self.body {
            Body::Table(rows) => {
                let mut writer = csv::Writer::from_path(folder.join(format!("{}.csv", self.file)))?;
                rows.iter().try_for_each(|row| writer.write_record(row))?;
                Ok(writer.flush()?)
            }
            Body::Svg(svg) => Ok(fs::write(folder.join(format!("{}.svg", self.file)), svg)?),
        }
    }
}

/// Makes a row from texts.
pub fn row<const N: usize>(cells: [&str; N]) -> Vec<String> {
    cells.map(String::from).into()
}

/// Writes `report.md`, `report.html`, and a CSV or SVG file for each section.
pub fn write(folder: &Path, title: &str, opening: &str, sections: &[Section]) -> Result<()> {
    let markdown: Vec<_> = sections.iter().map(Section::markdown).collect();
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head { meta charset="utf-8"; title { (title) } style { (PreEscaped(STYLE)) } }
            body {
                h1 { (title) }
                p { (opening) }
                @for section in sections {
                    h2 { (section.title) }
                    p { (section.note) }
                    @match &section.body {
                        Body::Table(rows) => table {
                            tr { @for cell in &rows[0] { th { (cell) } } }
                            @for row in &rows[1..] { tr { @for cell in row { td { (cell) } } } }
                        }
                        Body::Svg(svg) => (PreEscaped(svg)),
                    }
                }
            }
        }
    };
    let write = || -> Result<()> {
        fs::write(folder.join("report.md"), format!("# {title}\n\n{opening}\n\n{}", markdown.join("\n")))?;
        fs::write(folder.join("report.html"), page.into_string())?;
        sections.iter().try_for_each(|section| section.write(folder))
    };
    write().with_context(|| format!("cannot write the report in {}", folder.display()))?;
    eprintln!("wrote {}, with Markdown and CSV beside it", folder.join("report.html").display());
    Ok(())
}
