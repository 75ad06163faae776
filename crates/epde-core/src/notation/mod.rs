//! The one notation in which equations are printed, saved and parsed: `u_t = 0.1*u_xx - u*u_x`.

mod error;
mod expand;
mod grammar;
mod names;
mod operators;
mod parse;
mod print;
mod style;

pub use error::{ParseError, Problem};
pub use print::Place;
pub use style::number_text;

#[cfg(test)]
mod tests {
    use epde_data::Axis;

    use crate::{Leaf, Symbols};

    fn symbols() -> Symbols {
        Symbols { axes: vec![Axis::T], variables: ["u", "v", "f"].map(Into::into).into(), fields: 2 }
    }

    #[test]
    fn delays_steps_and_noises_print_as_they_are_typed() {
        for text in [
            "u_t = u - u*u(t - 1.8) + 2*f(t - 1)",
            "v(t + 1) = 3.8*v - 0.5*u(t - 2)^2",
            "v_t = -2*v + 0.5*sqrt(u)*noise(2)",
        ] {
            assert_eq!(symbols().equation_text(&symbols().parse_equation(text).unwrap()), text);
        }
        for text in ["u_t = u(2*t)", "u_t = u(t - v)", "u_t = u(1 - u)", "u_t = noise(3)", "u_t = noise(u)"] {
            assert!(symbols().parse_equation(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_longer_delay_goes_back_along_the_slope() {
        let model = symbols().parse_model("u_t = u(t - d)").unwrap();
        let slope = symbols().parse_model("u_t = -u_t(t - d)").unwrap();
        assert_eq!(model.sides(0)[1].partial(Leaf::Slot(0)), slope.sides(0)[1]);
    }
}
