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
    assert!(page.contains("<math") && page.contains("class=\"pick\"") && page.contains("Derivative("));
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
