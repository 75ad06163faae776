//! Tests of the differentiators against exact derivatives.

#[cfg(feature = "neural")]
mod ann;
mod conformance;
mod operator;
mod resample;
mod spectral;
mod spline;
mod stencils;
mod support;
