//! Each fault gets exit status 2 and a message that names its cause.

use crate::{Folder, repository, series};

#[test]
fn faulty_files() {
    let folder = Folder::new();
    let archive = std::fs::read(repository("datasets/burgers.npz")).unwrap();
    let good = series(50, f64::sin);
    let cases: [(&str, Vec<u8>, &str); 9] = [
        ("a.csv", Vec::new(), "empty"),
        ("b.npz", Vec::new(), "empty"),
        ("c.npz", archive[..archive.len() / 2].to_vec(), "truncated"),
        ("d.csv", good.replace("\n0.5,", "\n0.5,1,2,").into(), "line 12"),
        ("e.csv", good.replace("\n0.5,", "\n0.25,").into(), "repeated"),
        ("f.csv", series(1, f64::cos).into(), "too few samples"),
        ("g.csv", series(50, |_| 2.5).into(), "constant"),
        ("h.csv", series(50, |_| 0.0).into(), "zero everywhere"),
        ("i.csv", "t,u\n".into(), "no rows"),
    ];
    for (name, contents, cause) in cases {
        folder.write(name, contents);
        for preset in ["default", "paper"] {
            folder.refuses(&["discover", name, "--preset", preset, "--json"], &[name, cause]);
        }
    }
    folder.refuses(&["discover", "absent.csv"], &["absent.csv", "cannot read"]);
    folder.refuses(&["discover"], &["no data"]);
}

#[test]
fn an_axis_whose_length_matches_no_dimension() {
    let args = ["discover", &repository("datasets/burgers.npz"), "--axes", "t=t,x=t", "--fields", "u"];
    Folder::new().refuses(&args, &["`u`", "101", "256"]);
}

#[test]
fn more_terms_than_the_pool_holds() {
    let folder = Folder::with_logistic();
    folder
        .write("small.toml", "tokens = { max_order = { t = 1 }, families = [] }\nevolution.max_factors = 1");
    let args = ["discover", "logistic.csv", "small.toml", "--preset", "paper", "--max-terms", "20"];
    folder.refuses(&args, &["terms", "pool"]);
}

#[test]
fn a_mistyped_key() {
    let folder = Folder::with_logistic();
    folder.write("typo.toml", "[data]\nfiles = ['logistic.csv']\n[search]\nmax_trems = 3\n");
    folder.refuses(&["discover", "typo.toml"], &["typo.toml", "line 4", "did you mean `max_terms`?"]);
}

#[test]
fn faulty_flags() {
    let folder = Folder::with_logistic();
    for (flag, value, cause) in [
        ("--preprocessor", "wavelet", "finite-difference, chebyshev"),
        ("--fitness", "aic", "whitened, discrepancy"),
        ("--max-order", "q=2", "not an axis"),
        ("--max-order", "x=2", "no axis x"),
        ("--time-limit", "nan", "above 0"),
        ("--threads", "0", "from 1 to"),
        ("--fields", "w", "`w`"),
        ("--out", "logistic.csv/results", "cannot write"),
    ] {
        folder.refuses(&["discover", "logistic.csv", flag, value], &[cause]);
    }
}

#[test]
fn faulty_proposals() {
    let folder = Folder::with_logistic();
    folder.refuses(&["fit", "logistic.csv"], &["no equation"]);
    folder.refuses(&["fit", "u_t = a*(u", "logistic.csv"], &["expected `)`"]);
    folder.refuses(&["fit", "u_t = a*u; u_tt = b*u", "logistic.csv"], &["one equation for each field"]);
}
