//! Turns `[tokens]` into token families.

use epde_core::families::{
    Coordinates, Custom, FieldPolynomials, InverseCoordinates, NonAutonomous, Trigonometric, paper_extras,
};
use epde_core::{Knowledge, Limits, Member, Symbols, TokenFamily};

use crate::Error;
use crate::config::{CustomToken, Family, Tokens};
use crate::error::within;

const DEGREE: u8 = 3;
const HIGHEST_DEGREE: u8 = 8;
const LARGEST_FACTOR: usize = 60;

/// The families that the section names, and then the user's own tokens. Where it has no list, only the
/// evolutionary search gets one: that of the paper.
pub(super) fn families(
    symbols: &Symbols,
    tokens: &Tokens,
    evolve: bool,
) -> Result<Vec<Box<dyn TokenFamily>>, Error> {
    let listed = tokens.families.as_deref().unwrap_or_default();
    let degree = within("tokens.degree", tokens.degree, 1..=HIGHEST_DEGREE)?.unwrap_or(DEGREE);
    let waves = match tokens.frequencies {
        None => Trigonometric::default(),
        Some([low, high]) if 0.0 < low && low <= high && high.is_finite() => {
            Trigonometric { frequencies: low..=high }
        }
        Some(range) => {
            let expected = "two finite numbers above 0, the lower one first";
            return Err(Error::setting("tokens.frequencies", format!("{range:?}"), expected));
        }
    };
    let polynomial = [Family::Polynomials, Family::CoordinatePolynomials].iter().any(|f| listed.contains(f));
    let idle = [
        ("frequencies", tokens.frequencies.is_some() && !listed.contains(&Family::Trigonometric)),
        ("degree", tokens.degree.is_some() && !polynomial),
        ("factors_only", !tokens.factors_only.iter().all(|family| listed.contains(family))),
    ];
    if let Some((key, _)) = idle.into_iter().find(|&(_, idle)| idle) {
        return Err(Error::setting(
            format!("tokens.{key}"),
            "set",
            "for a family that `tokens.families` lists",
        ));
    }

    let mut families = if evolve && tokens.families.is_none() { paper_extras(symbols) } else { Vec::new() };
    families.extend(listed.iter().map(|family| {
        let alone = !tokens.factors_only.contains(family);
        match family {
            Family::Polynomials => boxed(FieldPolynomials { degree }, alone),
            Family::Coordinates => boxed(Coordinates::default(), alone),
            Family::CoordinatePolynomials => boxed(Coordinates { degree }, alone),
            Family::InverseCoordinates => boxed(InverseCoordinates, alone),
            Family::Trigonometric => boxed(waves.clone(), alone),
        }
    }));
    let members = tokens.custom.iter().map(|token| member(symbols, token)).collect::<Result<_, _>>()?;
    families.push(Box::new(Custom { name: "tokens.custom".to_owned(), members }));
    Ok(families)
}

/// What is known about each field, with the section's templates and its limits on functions and size.
pub(super) fn limited(
    mut knowledge: Vec<Knowledge>,
    symbols: &Symbols,
    tokens: &Tokens,
) -> Result<Vec<Knowledge>, Error> {
    let (names, size) = (Limits::names(), within("tokens.max_size", tokens.max_size, 1..=LARGEST_FACTOR)?);
    if let Some(name) = tokens.functions.iter().flatten().find(|name| !names.contains(&name.as_str())) {
        return Err(Error::setting(
            "tokens.functions",
            format!("`{name}`"),
            format!("among {}", names.join(", ")),
        ));
    }
    for text in &tokens.templates {
        Knowledge::add_template(&mut knowledge, symbols, text)
            .map_err(|expected| Error::setting("tokens.templates", format!("`{text}`"), expected))?;
    }
    for known in &mut knowledge {
        (known.limits.functions, known.limits.size) = (tokens.functions.clone(), size);
    }
    Ok(knowledge)
}

fn boxed(family: impl TokenFamily + 'static, autonomous: bool) -> Box<dyn TokenFamily> {
    if autonomous { Box::new(family) } else { Box::new(NonAutonomous(family)) }
}

fn member(symbols: &Symbols, token: &CustomToken) -> Result<Member, Error> {
    let ranges: Vec<_> =
        token.constants.iter().map(|(name, &[low, high])| (name.as_str(), low..=high)).collect();
    Ok(symbols.parse_member(&token.expression, &ranges)?)
}
