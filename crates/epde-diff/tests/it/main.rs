//! Tests of the differentiators against exact derivatives.

mod conformance;
mod operator;
mod resample;
mod spectral;
mod stencils;
mod support;
