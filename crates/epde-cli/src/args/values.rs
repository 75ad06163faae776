//! Parsers for the values of flags.

use clap::builder::{PossibleValuesParser, TypedValueParser};
use epde::data::files::split_list;

/// A parser for one of these values, by its name.
pub fn named<T, const N: usize>(values: [T; N], name: fn(&T) -> &str) -> impl TypedValueParser<Value = T>
where
    T: Copy + Send + Sync + 'static,
{
    let names = PossibleValuesParser::new(values.iter().map(|value| name(value).to_owned()));
    names.try_map(move |text| values.into_iter().find(|value| name(value) == text).ok_or("unknown name"))
}

/// Parses `name=value`.
pub fn assignment<K, V>(text: &str) -> Result<(K, V), String>
where
    K: std::str::FromStr<Err: ToString>,
    V: std::str::FromStr<Err: ToString>,
{
    let (name, value) = text.split_once('=').ok_or("write NAME=VALUE")?;
    let name = name.trim().parse().map_err(|error: K::Err| error.to_string())?;
    Ok((name, value.trim().parse().map_err(|error: V::Err| error.to_string())?))
}

/// Puts the items of a repeatable flag, if it was given, in place of a key's.
pub fn replace_list(key: &mut Vec<String>, flags: &[String]) {
    if !flags.is_empty() {
        *key = flags.iter().flat_map(|flag| split_list(flag)).collect();
    }
}
