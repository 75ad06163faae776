//! Why data or equations do not suit a kind of law.

use epde_infer::InferError;

/// Why data or equations do not suit a kind of law.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum KindError {
    #[error("delays, maps and stochastic laws need series whose only axis is t")]
    NoSeries,
    #[error(
        "a map needs even steps, and in run {run} the step after t = {time} is {step} where the first was \
         {usual}; keep a row with empty cells for each missing sample", time = short(*.time), step = short(*.step), usual = short(*.usual)
    )]
    UnevenSteps { run: usize, time: f64, step: f64, usual: f64 },
    #[error("the data hold {found} complete steps, and this kind of law needs at least {needed}")]
    TooFewSteps { found: usize, needed: usize },
    #[error("`{0}` never changes, so it has no law of this kind; leave it out with --fields")]
    Constant(String),
    #[error("the delay of {delay} leaves too little of the record, whose longest run lasts {span}", delay = short(*.delay), span = short(*.span))]
    DelayTooLong { delay: f64, span: f64 },
    #[error("`{text}` cannot be used: {reason}")]
    Unsuitable { text: String, reason: &'static str },
    #[error("the noise cannot be estimated, since the values are too large or too small; change their units")]
    OutOfRange,
    #[error(
        "the forecast needs {0}: name data, or give a formula in t with --initial for a field or --forcing for an input"
    )]
    NoHistory(String),
    #[error(
        "the forecast reads {name} from {delay} before its start at t = {start}, and the data lack that history; start later with --from", delay = short(*.delay), start = short(*.start)
    )]
    ShortHistory { name: String, delay: f64, start: f64 },
    #[error("the input {name} ends at t = {end}; end the forecast there, or give a formula with --forcing")]
    InputEnds { name: String, end: f64 },
    #[error(transparent)]
    Infer(#[from] InferError),
}

/// A number to the seven digits that a message needs.
fn short(value: f64) -> f32 {
    value as f32
}
