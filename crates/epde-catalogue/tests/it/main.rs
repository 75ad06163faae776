//! Tests of the generators against their equations, closed forms and conserved quantities.

mod accuracy;
mod truth;
