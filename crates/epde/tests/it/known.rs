//! Prior knowledge, from the TOML to the result.

use epde::config::{Known, Preset};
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
fn a_method_that_cannot_use_knowledge_refuses_it() {
    let known = Known { starts: vec!["u_tt = u".into()], ..Known::default() };
    let error = Discovery::new(&oscillator(0.0)).known(known).preset(Preset::Paper).run().unwrap_err();
    assert!(error.to_string().contains("default search"), "{error}");
}
