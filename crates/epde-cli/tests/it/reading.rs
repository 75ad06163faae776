//! The flags that say how files are read.

use crate::Folder;

#[test]
fn a_rate_a_window_and_a_trajectory_select_the_samples() {
    let folder = Folder::new();
    // The second run decays at the rate 0.5 until t = 6, and then rests.
    let value = |run, t: f64| if run == 0 { t.sin() } else { (-0.5 * t.min(6.0)).exp() };
    let rows = (0..400).map(|i| format!("{},{}\n", i / 200, value(i / 200, f64::from(i % 200) / 20.0)));
    let text: Vec<u8> = b"run,u (\xb0C)\n".iter().copied().chain(rows.flat_map(String::into_bytes)).collect();
    folder.write("a.csv", text);
    folder.write(
        "a.toml",
        "[data]\nfiles = ['a.csv']\nstep = 0.05\nbetween = [':6']\ntrajectories = 1\nencoding = 'latin1'",
    );
    let flags =
        ["a.csv", "--rate", "20", "--between", "t=0:6", "--trajectories", "1", "--encoding", "latin1"];
    for arguments in [&flags[..], &["a.toml"], &["a.toml", "--rate", "20"]] {
        let model = folder.outcome(&[&["discover"], arguments].concat()).model.unwrap();
        let [term] = &model.equations[0].terms[..] else { panic!("{}", model.text()) };
        assert!(term.text == "u" && (term.coefficient.value + 0.5).abs() < 1e-4, "{}", model.text());
    }
    folder.refuses(&["inspect", "a.toml", "--rate", "0"], &["data.rate", "above 0"]);
}
