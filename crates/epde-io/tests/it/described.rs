//! What a file says of itself is believed, and what cannot be read is refused by name.

use epde_io::{Member, MemberValues, Source, load, load_bytes, load_sources};
use ndarray::array;

use crate::common::{assert_refused, coordinates, fixture, names, select, values};
use crate::formulas::{T, assert_multiples_of_u, column, read, u};

const STORAGE: [&str; 2] = ["storage-old.h5", "storage-new.h5"];

#[test]
fn every_way_of_storing_gives_the_same_numbers() {
    for file in STORAGE {
        let data = read(file, "", "").unwrap();
        assert_multiples_of_u(&data, &[1.0; 7]);
        assert_multiples_of_u(&read(file, "", "latest").unwrap(), &[1.0]);
        for name in names(&data) {
            let part = read(file, "t=0:1", &format!("u={name}[1:5,3]")).unwrap();
            assert_eq!(values(&part, 0, 0), column(3, 5)[1..], "{name} in {file}");
        }
    }
}

#[test]
fn a_member_without_a_reader_is_named_for_what_it_is() {
    for file in STORAGE {
        for (name, cause) in [
            ("virtual", "a virtual dataset"),
            ("zfp", "the filter 32013"),
            ("narrow", "unusual precision"),
            ("lost", "another file"),
            ("loop", "a link to a group"),
        ] {
            assert_refused(read(file, "", name), cause);
        }
    }
}

#[test]
fn a_valid_file_of_another_format_is_not_called_damaged() {
    for (name, bytes, cause) in [
        ("a.mat", &b"# Created by Octave 9.2.0\n"[..], "-v7"),
        ("a.mat", b"0.0 1.5\n0.5 2.5\n", "holds text"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "password"),
        ("a.csv.gz", b"\x1f\x8b\x08\0", "gzip"),
    ] {
        assert_refused(load_bytes(name, bytes.to_vec(), &select("", "")).map(|loaded| loaded.dataset), cause);
    }
    assert_multiples_of_u(&read("version4.mat", "", "").unwrap(), &[1.0, -2.0]);
}

#[test]
fn scales_labels_and_mesh_grids_give_the_order_of_a_square_array() {
    for (file, axes) in
        [("scales.h5", ""), ("scales.h5", "t,x"), ("square-mesh.npz", ""), ("square-mesh.npz", "t=T,x=X")]
    {
        let data = read(file, axes, "").unwrap();
        (0..data.field_count()).for_each(|field| assert_eq!(values(&data, 0, field), u(5, 1.0), "{file}"));
    }
}

#[test]
fn packed_filled_and_unwritten_values_are_undone() {
    let data = read("packed.h5", "", "").unwrap();
    assert_eq!(data.field_count(), 5);
    for (field, name) in names(&data).into_iter().enumerate() {
        let found = values(&data, 0, field);
        assert!(
            found[..25] == u(5, 1.0) && found[25..].iter().all(|value| value.is_nan()),
            "{name}: {found:?}"
        );
    }
}

#[test]
fn the_members_of_records_are_fields() {
    for (file, fields) in [("records.h5", "s,i,r"), ("nested.npy", "s,a=state[:,0],b=state[:,1]")] {
        assert_eq!(read(file, "", "").unwrap().field_count(), 3);
        let data = read(file, "", fields).unwrap();
        assert_eq!(coordinates(&data, 0, 0), T);
        (0..3).for_each(|field| assert_eq!(values(&data, 0, field), column(field, 6)));
    }
}

#[test]
fn dimensions_keep_their_names_without_coordinates_and_time_takes_the_first_unit() {
    let both = |second, axes| {
        load(&[fixture("hours.nc"), fixture(second)], &select(axes, "")).map(|all| all.dataset)
    };
    let data = both("minutes.nc", "t,x=0:4,y=0:4").unwrap();
    assert_eq!(names(&data), ["u"]);
    for (number, run) in data.runs().iter().enumerate() {
        assert!(
            coordinates(&data, number, 0).iter().zip(T).all(|(found, time)| (found - time).abs() < 1e-15)
        );
        assert!(run.values(0)[[3, 1, 2]] == 231.0 && run.values(0)[[5, 1, 2]].is_nan());
    }
    assert_refused(both("calendar.nc", "t,x=0:4,y=0:4"), "t is in months here and is in hours at first");
    assert_refused(both("minutes.nc", "t,x=0:4"), "over `record`, `y`, `x`");
}

#[test]
fn a_dimension_whose_coordinates_have_a_unit_is_no_list_of_fields() {
    let member = |name: &str, dimensions: &[&str], values| Member {
        name: name.to_owned(),
        dimensions: dimensions.iter().map(|&name| name.to_owned()).collect(),
        values,
    };
    let members = vec![
        member("t", &["t"], MemberValues::Real(array![0.0, 1.0].into_dyn())),
        member("depth", &["depth"], MemberValues::InUnit(array![5.0, 9.0].into_dyn(), "m".to_owned())),
        member("u", &["depth", "t"], MemberValues::Real(array![[1.0, 2.0], [3.0, 4.0]].into_dyn())),
    ];
    let read = |axes| {
        let source = Source::Members("data".to_owned(), members.clone());
        load_sources(vec![source], &select(axes, "")).map(|loaded| loaded.dataset)
    };
    assert_refused(read(""), "over `depth`, `t`");
    assert_eq!(values(&read("t,x=depth").unwrap(), 0, 0), [1.0, 3.0, 2.0, 4.0]);
}

#[test]
fn cell_bounds_are_no_fields() {
    assert_eq!(names(&read("bounds.nc", "", "").unwrap()), ["u"]);
    assert_eq!(values(&read("bounds.nc", "", "a=edges[:,1]").unwrap(), 0, 0), T.map(|time| time + 0.25));
}

#[test]
fn months_and_hours_past_midnight_are_counted() {
    assert_eq!(
        coordinates(&read("months.npz", "", "").unwrap(), 0, 0),
        [0.0, 30.0, 61.0, 92.0, 121.0, 152.0]
    );
    assert_eq!(coordinates(&read("hours.xlsx", "", "").unwrap(), 0, 0), T.map(|days| days * 86_400.0));
}
