use epde::output::OutputDir;
use epde::{Dataset, Discovery, Error};

use crate::oscillator;

#[test]
fn a_label_stays_text_and_the_page_needs_no_network() {
    let (axes, mut variables, runs) = oscillator(0.01).into_parts();
    variables[0].label = "<script>alert(1)</script>".to_owned();
    let data = Dataset::new(axes, variables, runs).unwrap();
    let page = epde::report::html(&Discovery::new(&data).run().unwrap(), &data).unwrap();
    assert!(page.contains("&lt;script&gt;alert(1)") && !page.contains("<script"));
    assert!(page.contains("<math") && page.contains("type=\"radio\"") && page.contains("Derivative("));
    for unwanted in ["src=", "href=\"http", "<merror", "NaN"] {
        assert!(!page.contains(unwanted), "{unwanted}");
    }
}

#[test]
fn a_result_that_appears_during_a_run_is_kept() {
    let (folder, data) = (tempfile::tempdir().unwrap(), oscillator(0.01));
    let out = OutputDir::open(folder.path(), false).unwrap();
    let earlier = folder.path().join("result.json");
    std::fs::write(&earlier, "earlier").unwrap();

    let written = out.write(&Discovery::new(&data).run().unwrap(), &data);
    assert!(matches!(written, Err(Error::Exists(_))));
    assert_eq!(std::fs::read_to_string(earlier).unwrap(), "earlier");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn the_solution_is_as_far_from_the_data_as_their_noise() {
    let data = oscillator(0.05);
    let mut outcome = Discovery::new(&data).run().unwrap();
    let page = epde::report::html(&outcome, &data).unwrap();
    let miss = page.split("misses by ").nth(1).and_then(|rest| rest.split(' ').next()).unwrap();
    let noise = &data.runs()[0].values(0) - &oscillator(0.0).runs()[0].values(0);
    assert!((miss.parse::<f64>().unwrap() / noise.std(0.0) - 1.0).abs() < 0.12, "{miss}");

    for (text, note) in [("u_t^2 = u", "not linear in u_t"), ("u_t = 1 + u^2", "the solution blows up")] {
        outcome.front.iter_mut().for_each(|model| model.equations[0].text = text.to_owned());
        assert!(epde::report::html(&outcome, &data).unwrap().contains(note), "{text}");
    }
}
