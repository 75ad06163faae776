//! Prior knowledge, from the TOML to the result.

use epde::config::{Known, Preprocessor, Preset, Sindy};
use epde::{Discovery, Outcome};

use crate::{coefficient, oscillator};

fn knowing(text: &str) -> Result<Outcome, epde::Error> {
    Discovery::new(&oscillator(0.02)).known(toml::from_str(text).unwrap()).run()
}

#[test]
fn pinned_and_required_terms_reach_the_search() {
    let outcome = knowing("pinned.u.u = -4.04\nrequired.u = ['u^3']\nnegative.u = ['u_t']").unwrap();
    assert_eq!(coefficient(&outcome, "u").value, -4.04);
    assert!(coefficient(&outcome, "u^3").value.abs() < 0.05);
    assert!((coefficient(&outcome, "u_t").value + 0.4).abs() < 0.02);
}

#[test]
fn a_forbidden_term_is_in_no_listed_model() {
    let outcome = knowing("forbidden.u = ['u_t']").unwrap();
    assert!(!outcome.front.is_empty());
    assert!(outcome.front.iter().all(|model| model.equations[0].terms.iter().all(|term| term.text != "u_t")));
}

#[test]
fn mistakes_are_named() {
    for (text, cause) in [
        ("required.v = ['u']", "for a field: u"),
        ("required.u = ['w']", "`w`"),
        ("lhs.u = 't'", "holds its field"),
        ("measured.u_t = 'u'", "--inputs"),
        ("required.u = ['u']\nforbidden.u = ['u']", "forbidden"),
    ] {
        let message = knowing(text).unwrap_err().to_string();
        assert!(message.contains(cause), "{text}: {message}");
    }
}

#[test]
fn knowledge_holds_under_every_method() {
    let data = oscillator(0.001);
    let known: Known =
        toml::from_str("lhs.u = 'u_tt'\npinned.u.u = -4.04\nrequired.u = ['u^3']\nforbidden.u = ['1', 't']")
            .unwrap();
    let own = Sindy { threshold: Some(0.1), order: Some(2), ..Sindy::default() };
    let methods = [
        Discovery::new(&data).preset(Preset::Paper),
        Discovery::new(&data).sindy(Sindy::default()),
        Discovery::new(&data).sindy(own.clone()),
        Discovery::new(&data).sindy(own).preprocessor(Preprocessor::Spline {}),
        Discovery::new(&data).propose("u_tt = a*u + b*u_t + c*u^3"),
    ];
    for (index, method) in methods.into_iter().enumerate() {
        let outcome = method.known(known.clone()).run().unwrap();
        assert!((coefficient(&outcome, "u").value + 4.04).abs() < 1e-12, "method {index}");
        assert!(coefficient(&outcome, "u^3").value.abs() < 0.05, "method {index}");
        assert!((coefficient(&outcome, "u_t").value + 0.4).abs() < 0.02, "method {index}");
        let mut terms = outcome.front.iter().flat_map(|model| &model.equations[0].terms);
        assert!(terms.all(|term| !["1", "t"].contains(&term.text.as_str())), "method {index}");
    }
}
