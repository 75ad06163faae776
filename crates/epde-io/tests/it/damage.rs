//! Damaged input gets an error or a dataset, and never a panic or a huge allocation.
//!
//! These are the fuzz targets of our parsers. `PROPTEST_CASES=1000000` runs more of the seeded cases.

use epde_io::{Problem, Selection, load_bytes};
use proptest::prelude::*;
use proptest::sample::{Index, select as one_of};
use proptest::test_runner::RngSeed;

use crate::common::{fixture, select};
use crate::tables::CLEAN;

const FILES: [&str; 22] = [
    "u.npy",
    "records.npy",
    "grid.npz",
    "types.npz",
    "types.mat",
    "nested.mat",
    "trials.mat",
    "nested-v73.mat",
    "groups.h5",
    "classic.nc",
    "version4.nc",
    "series.xlsx",
    "nested.npy",
    "version4.mat",
    "storage-old.h5",
    "storage-new.h5",
    "scales.h5",
    "records.h5",
    "seeded.h5",
    "well.h5",
    "minutes.nc",
    "own-times.npz",
];
const SELECTIONS: [(&str, &str); 4] = [("", ""), ("t,x", "u"), ("t=0:1,x=0:1", ""), ("t=0:1", "u=[:,*]")];
const OWN_TIMES: &str = "t1,u,t2,v\n0,1,0.5,2\n0,2,1,3\n202401,3,,\n";
const TIDY: &str = "run,rep,t,variable,value\n1,1,0,u,1\n1,2,0,u,2\n1,1,1,v,3\n2,1,1,u,4\n2,1,2,v,5\n";

fn bytes_of(name: &str) -> Vec<u8> {
    std::fs::read(fixture(name)).unwrap()
}

/// Whatever is loaded is in order, and whatever is refused names the file.
fn check(name: &str, bytes: Vec<u8>, selection: &Selection) {
    match load_bytes(name, bytes, selection) {
        Ok(loaded) => assert!(loaded.dataset.axes().is_sorted() && loaded.dataset.field_count() > 0),
        Err(error) => assert!(error.files.is_empty() || error.to_string().starts_with(name)),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("PROPTEST_CASES").map_or(2000, |cases| cases.parse().unwrap()),
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn overwritten_bytes(
        name in one_of(&FILES[..]),
        (axes, fields) in one_of(&SELECTIONS[..]),
        edits in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), 0..16u8, Just(255)]), 1..5),
    ) {
        let mut bytes = bytes_of(name);
        for (place, byte) in edits {
            *place.get_mut(&mut bytes) = byte;
        }
        check(name, bytes, &select(axes, fields));
    }

    #[test]
    fn edited_text(
        text in one_of(vec![CLEAN, "id;Date;Time;x;u\na;1.2.2024;1:00;0;1,5\na;1.2.2024;2:00;1;2\n", OWN_TIMES, TIDY]),
        (axes, fields) in one_of(&SELECTIONS[..]),
        edits in prop::collection::vec((any::<Index>(), 0..4usize, "[-,;:.\"#%/ \t\r\n0-9eTxθ−]{0,3}"), 1..6),
    ) {
        let mut bytes = text.as_bytes().to_vec();
        for (place, removed, inserted) in edits {
            let start = place.index(bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + removed), inserted.bytes());
        }
        check("data.csv", bytes, &select(axes, fields));
    }

    #[test]
    fn edited_npy_headers(
        name in one_of(vec!["u.npy", "records.npy", "nested.npy"]),
        edits in prop::collection::vec((10..128usize, r"[\]\[(){}',:\\ 0-9<>|fiucMmVUDYs]"), 1..4),
    ) {
        let mut bytes = bytes_of(name);
        for (place, letter) in edits {
            bytes[place] = letter.as_bytes()[0];
        }
        check(name, bytes, &select("t=0:1", ""));
    }

    #[test]
    fn garbled_windows(
        name in one_of(vec!["grid.npz", "descending.npz", "trials.mat", "own-times.npz", "seeded.h5"]),
        between in r"([txy]=)?(-?[0-3](\.5)?|inf|nan)?[:,](-?[0-3]|1e308)?",
        trajectories in prop::option::of("[0-3]?:?[0-4]?"),
        step in prop::option::weighted(0.2, any::<f64>()),
    ) {
        check(name, bytes_of(name), &Selection { between: vec![between], trajectories, step, ..select("", "") });
    }

    #[test]
    fn garbled_selections(
        name in one_of(&FILES[..7]),
        axes in r"(([txé]|run)(=(t|time|U|0:1|0::1|u\.npy|\.)?(\[[0-9:*,]{0,3}\])?)?,?){0,2}",
        fields in r"(([uvx]=)?(u|U|é|state|usol)?(\[[0-2:*,]{0,3}\]?){0,2},?){0,2}",
    ) {
        check(name, bytes_of(name), &select(&axes, &fields));
    }
}

#[test]
fn a_truncated_file_is_called_so() {
    for name in FILES {
        let bytes = bytes_of(name);
        for len in [1, 9, 131, bytes.len() / 2 + 1, bytes.len() - 3] {
            let result = load_bytes(name, bytes[..len].to_vec(), &Selection::default());
            let problem = result.map(|_| ()).map_err(|error| error.problem);
            assert!(matches!(problem, Err(Problem::Damaged { .. })), "{name} at {len}: {problem:?}");
        }
    }
}

#[test]
fn a_header_cannot_claim_memory() {
    let header = "{'descr': '<f8', 'fortran_order': False, 'shape': (4000000000, 1000), }";
    let npy = [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes()].concat();
    let mut mat = bytes_of("types.mat");
    // The first matrix's two lengths.
    mat[160..168].copy_from_slice(&[0xff, 0xff, 0xff, 0x7f].repeat(2));
    let problem = |bytes| load_bytes("-", bytes, &Selection::default()).unwrap_err().problem;
    assert!(matches!(problem(npy), Problem::Damaged { .. }));
    assert!(matches!(problem(mat), Problem::TooLarge { .. }));
}
