//! Series as laboratories record them: short, replicated, at several rates, or without times.

use epde_data::{Dataset, Run};
use epde_io::{
    Member, MemberValues, ReadError, Selection, Source, load, load_bytes, load_sources, split_list,
};
use ndarray::array;

use crate::common::{assert_refused, coordinates, fixture, names, select, values};
use crate::formulas::{self, T, assert_multiples_of_u};
use crate::tables::{read, table};

const NAN: f64 = f64::NAN;

fn with(text: &str, selection: Selection) -> Result<Dataset, ReadError> {
    Ok(load_bytes("data.csv", text.into(), &selection)?.dataset)
}

fn files(texts: &[&str]) -> Result<Dataset, ReadError> {
    let source = |text: &&str| Source::Bytes("data.csv".to_owned(), text.as_bytes().to_vec());
    Ok(load_sources(texts.iter().map(source).collect(), &Selection::default())?.dataset)
}

/// The times of the first run, and then each variable, as text in which NaN equals itself.
#[track_caller]
fn assert_columns(data: &Dataset, expected: &[&[f64]]) {
    let times = match &data.runs()[0] {
        Run::Grid(_) => coordinates(data, 0, 0).to_vec(),
        Run::Scattered(run) => run.points.column(0).to_vec(),
    };
    let found: Vec<_> =
        [times].into_iter().chain((0..data.variables().len()).map(|i| values(data, 0, i))).collect();
    assert_eq!(format!("{found:?}"), format!("{expected:?}"));
}

#[test]
fn a_step_stands_in_for_the_times() {
    let stepped = |axes| Selection { step: Some(0.5), ..select(axes, "") };
    for text in ["u\n3\n1\n4\n", "Run 4 of 12\nu [m / s]\n3\n1\n4\n", "3\n1\n4\n", "time,u\n0,3\n0,1\n1,4\n"]
    {
        assert_columns(&with(text, stepped("")).unwrap(), &[&T[..3], &[3.0, 1.0, 4.0]]);
    }
    assert_eq!(names(&with("x,y,z\n1,2,3\n2,1,0\n", stepped("")).unwrap()), ["x", "y", "z"]);
    assert_eq!(coordinates(&with("run,u\n1,3\n1,1\n2,4\n2,1\n", stepped("")).unwrap(), 1, 0), [0.0, 0.5]);
    for (file, axes) in [("grid.npz", ""), ("u.npy", "x=-2::1"), ("u.npy", "t,x=-2:2")] {
        assert_multiples_of_u(&load(&[fixture(file)], &stepped(axes)).unwrap().dataset, &[1.0]);
    }
    assert_refused(with("u\n3\n1\n", stepped("t=0:1")), "gives the times already");
    assert_refused(with("u\n3\n1\n", Selection { step: Some(0.0), ..select("", "") }), "above zero");
}

#[test]
fn a_window_in_time_keeps_its_ends_and_the_runs_that_reach_it() {
    let text = "run,t,u\na,0,1\na,1,2\nb,1,3\nb,2,4\nb,3,5\nb,4,6\n";
    let within = |items| with(text, Selection { between: split_list(items), ..select("", "") });
    for items in ["t=2:3", "1.5:3.5", "t=[2,3]", "t=2:,t=:3"] {
        assert_columns(&within(items).unwrap(), &[&[2.0, 3.0], &[4.0, 5.0]]);
    }
    assert_refused(within("3:2"), "a lower and a higher");
    assert_refused(within("8:9"), "too few samples");
    assert_refused(within("x=0:1"), "no axis x");
}

#[test]
fn a_run_may_be_short() {
    let data = files(&["t,u\n0,1\n1,2\n2,4\n", "t,u\n0,7\n"]).unwrap();
    assert_eq!(data.runs().iter().map(Run::len).collect::<Vec<_>>(), [3, 1]);
}

#[test]
fn replicates_keep_their_number_and_scatter() {
    let expected: [&[f64]; 2] = [&[0.0, 0.0, 1.0, 1.0, 2.0], &[9.0, 8.0, 5.0, 6.0, 3.0]];
    for (text, axes, fields) in [
        ("t,u\n0,9\n0,8\n1,5\n1,6\n2,3\n", "", ""),
        ("t,x\n0,9\n0,8\n1,5\n1,6\n2,3\n2,\n", "", ""),
        ("0,9\n0,8\n1,5\n1,6\n2,3\n", "t=[:,0]", ""),
        ("t,u,tube\n0,9,a\n0,8,b\n1,5,c\n1,6,d\n2,3,e\n", "", ""),
        ("rep,t,u\n1,0,9\n1,1,5\n1,2,3\n2,0,8\n2,1,6\n", "", ""),
        ("well,t,u\nA,0,9\nA,1,5\nA,2,3\nB,0,8\nB,1,6\n", "replicate=well", ""),
        ("run,replicate,t,u\n7,1,0,9\n7,1,1,5\n7,1,2,3\n7,2,0,8\n7,2,1,6\n", "", ""),
        ("t,a,b\n0,9,8\n1,5,6\n2,3,\n", "", "u=a,u=b"),
    ] {
        assert_columns(
            &read(text, axes, fields).unwrap_or_else(|error| panic!("{error} in {text}")),
            &expected,
        );
    }
}

#[test]
fn rows_of_several_runs_are_not_taken_for_replicates() {
    for (text, cause) in [
        ("t,u\n0,9\n1,5\n0,8\n1,6\n", "t = 0 is repeated, at line 2 and line 4"),
        ("t,dose,u\n0,1,9\n0,2,8\n1,1,5\n1,2,6\n", "`dose` tells the rows apart"),
        ("rep,t,u\n1,0,9\n1,0,8\n2,0,5\n2,1,6\n", "t = 0 is repeated, at line 2 and line 3"),
        ("t,x,u\n0,1,9\n0,2,8\n1,3,5\n1,4,6\n", "--axes t,x or --axes t"),
    ] {
        assert_refused(read(text, "", ""), cause);
    }
}

#[test]
fn the_letters_of_axes_name_the_fields_of_a_series_with_replicates() {
    for header in ["t,x,y", "t,X,S"] {
        let text = table(header, 24, |i| format!("{},{},{i}", i / 3, i / 3 + i % 2));
        assert_eq!(names(&read(text, "", "").unwrap()).join(","), header[2..]);
    }
}

#[test]
fn variables_may_have_times_of_their_own() {
    let expected: [&[f64]; 3] = [&[0.0, 30.0, 60.0, 120.0], &[1.0, NAN, 2.0, 3.0], &[NAN, 7.0, 8.0, NAN]];
    let rows = "0,1,30,7\n60,2,60,8\n120,3,,\n";
    let side_by_side = ["t_u,u,t_v,v", "t1,u,t2,v", "Time,u,Time,v", "t,u,t.1,v", "t,u,v_time,v"];
    let others = [
        ("t,u,v\n0,1,\n30,,7\n60,2,\n60,,8\n120,3,\n", "", ""),
        ("Time (s),u,Time (min),v\n0,1,0.5,7\n60,2,1,8\n120,3,,\n", "", ""),
        ("time,u,time,v\n12:00:00,1,12:00:30,7\n12:01:00,2,12:01:00,8\n12:02:00,3,,\n", "", ""),
        ("t,variable,value\n0,u,1\n60,u,2\n120,u,3\n30,v,7\n60,v,8\n", "", ""),
        ("t,analyte,c\n0,u,1\n30,v,7\n60,u,2\n60,v,8\n120,u,3\n", "variable=analyte", ""),
        ("a,b,c,d\n0,1,30,7\n60,2,60,8\n120,3,,\n", "", "u=b@a,v=d@c"),
    ];
    let texts = side_by_side.map(|header| format!("{header}\n{rows}"));
    for (text, axes, fields) in texts.iter().map(|text| (text.as_str(), "", "")).chain(others) {
        let data = read(text, axes, fields).unwrap_or_else(|error| panic!("{error} in {text}"));
        assert_eq!(names(&data), ["u", "v"], "{text}");
        assert_columns(&data, &expected);
    }
    let arrays = formulas::read("own-times.npz", "", "").unwrap();
    assert_eq!((arrays.runs()[0].len(), arrays.tally(0).present, values(&arrays, 0, 1)[3]), (9, 6, 11.0));
    assert_eq!(read("t1,u,t2,v\n0,1,0,7\n0.3,2,0.30000000000000004,8\n", "", "").unwrap().runs()[0].len(), 2);
}

#[test]
fn temperatures_and_derivatives_are_no_times() {
    for header in ["t,u,t2,v", "time,t1,p,t2", "t,u,u_t,v", "t,u,T_u,v"] {
        assert_eq!(
            read(format!("{header}\n0,1,2,3\n1,2,3,4\n"), "", "").unwrap().field_count(),
            3,
            "{header}"
        );
    }
}

#[test]
fn runs_share_the_first_unit_of_time() {
    let first = "Time (min),u\n0,1\n1,2\n";
    for second in
        ["time_s,u\n0,1\n120,2\n", "t,u\ns,m\n0,1\n120,2\n", "t,u\n8:00,1\n8:02,2\n", "t,u\n0,1\n2,2\n"]
    {
        assert_eq!(coordinates(&files(&[first, second]).unwrap(), 1, 0), [0.0, 2.0], "{second}");
    }
    assert_refused(files(&[first, "Year,u\n0,1\n2,2\n"]), "one unit");
    assert_refused(files(&["t,u\n0,1\n1,2\n", "t,u\n8:00,1\n8:02,2\n"]), "has no unit");

    let run = |unit: &str| {
        let member = |name: &str, unit: &str| Member {
            name: name.to_owned(),
            dimensions: Vec::new(),
            values: MemberValues::InUnit(array![1.0, 2.0].into_dyn(), unit.to_owned()),
        };
        Source::Members("data".to_owned(), vec![member("t", "s"), member("u", unit)])
    };
    let mixed = load_sources(vec![run("m"), run("km")], &Selection::default());
    assert_refused(mixed.map(|loaded| loaded.dataset), "u is in km here");
}
