//! The binary formats, against the formulas of `tests/fixtures/generate.py`.

use epde_io::{Selection, load, load_bytes};

use crate::common::{assert_refused, coordinates, fixture, names, select, values};
use crate::formulas::{T, assert_multiples_of_u, column, read, u};

#[test]
fn every_numeric_type_and_order_gives_the_same_numbers() {
    assert_multiples_of_u(&read("types.npz", "", "").unwrap(), &[1.0; 28]);
    assert_multiples_of_u(&read("types.mat", "", "").unwrap(), &[1.0; 10]);
}

#[test]
fn a_lone_field_is_found_and_named_u() {
    for (file, axes) in [
        ("grid.npz", ""),
        ("grid.npz", "t,x"),
        ("grid.npz", "x,t"),
        ("descending.npz", ""),
        ("groups.h5", ""),
        ("u.npy", "t=t.npy,x=-2:2"),
        ("u.npy", "t=0:2.5,x=grid.npz"),
    ] {
        let data = read(file, axes, "").unwrap();
        assert_multiples_of_u(&data, &[1.0]);
        assert_eq!(names(&data), ["u"]);
    }
    assert_eq!(read("grid.npz", "", "").unwrap().variables()[0].label, "usol");
}

#[test]
fn cells_and_structs_read_alike_in_both_mat_versions() {
    for file in ["nested.mat", "nested-v73.mat"] {
        let data = read(file, "", "").unwrap();
        assert_multiples_of_u(&data, &[1.0, -1.0]);
        assert_eq!(names(&data), ["u", "v"]);
        assert_multiples_of_u(&read(file, "x=grid.x,t", "w=U[1]").unwrap(), &[-1.0]);
        assert_eq!(values(&read(file, "", "u=U[*]").unwrap(), 1, 0), u(6, -1.0));
    }
}

#[test]
fn a_complex_field_is_two_real_ones() {
    let data = read("complex.npz", "", "").unwrap();
    assert_multiples_of_u(&data, &[1.0, -2.0]);
    assert_eq!(names(&data), ["psi_re", "psi_im"]);
}

#[test]
fn a_square_array_needs_its_order_stated() {
    assert_refused(read("square.npz", "", ""), "--axes t,x or --axes x,t");
    assert_eq!(values(&read("square.npz", "t,x", "").unwrap(), 0, 0), u(5, 1.0));
    assert_eq!(values(&read("square.npz", "x,t", "").unwrap(), 0, 0)[..5], column(0, 5));
}

#[test]
fn netcdf_names_its_dimensions_and_unpacks_its_values() {
    for file in ["classic.nc", "version4.nc"] {
        for axes in ["", "t,x"] {
            let mut found = values(&read(file, axes, "").unwrap(), 0, 0);
            assert!(std::mem::replace(&mut found[7], 12.0).is_nan());
            assert_eq!(found, u(5, 1.0));
        }
    }
}

#[test]
fn mesh_grids_are_axes_and_an_input_may_lack_an_axis() {
    let selection = Selection { inputs: vec!["h=depth".into()], ..Selection::default() };
    let data = load(&[fixture("mesh.npz")], &selection).unwrap().dataset;
    assert_multiples_of_u(&data, &[1.0]);
    assert_eq!(values(&data, 0, 1), [4.0, 1.0, 0.0, 1.0, 4.0].repeat(6));
}

#[test]
fn subscripts_pick_fields_and_runs() {
    let fields = read("u.npy", "t=t.npy", "a=[:,3],b=[:,1]").unwrap();
    assert_eq!([values(&fields, 0, 0), values(&fields, 0, 1)], [column(3, 6), column(1, 6)]);
    let runs = read("u.npy", "t=0:1", "u=[0:5,*]").unwrap();
    assert_eq!((runs.runs().len(), values(&runs, 4, 0)), (5, column(4, 5)));
    let table = read("u.npy", "t=[:,0]", "a,b,c,d").unwrap();
    assert_eq!((coordinates(&table, 0, 0), values(&table, 0, 0)), (&*column(0, 6), column(1, 6)));
}

#[test]
fn an_array_of_structs_is_runs() {
    let data = read("trials.mat", "", "").unwrap();
    assert_eq!(names(&data), ["u", "v"]);
    assert_eq!([values(&data, 0, 1), values(&data, 1, 0)], [column(1, 6), column(2, 5)]);
    assert_eq!(coordinates(&data, 1, 0), &T[..5]);
    let second = read("trials.mat", "t=time[*]", "v=trials.state[*][1]").unwrap();
    assert_eq!(values(&second, 1, 0), column(3, 5));
}

#[test]
fn dates_in_records_and_workbooks_count_days() {
    for file in ["records.npy", "series.xlsx", "text-cells.xlsx"] {
        let data = read(file, "", "").unwrap();
        assert_eq!(names(&data), ["u"]);
        assert_eq!(coordinates(&data, 0, 0), [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]);
        assert_eq!(values(&data, 0, 0), column(0, 6));
    }
}

#[test]
fn several_files_are_runs_of_one_system() {
    let both = |second| load(&[fixture("grid.npz"), fixture(second)], &Selection::default());
    let data = both("groups.h5").unwrap().dataset;
    assert_eq!(data.runs()[0], data.runs()[1]);
    let other = both("nested.mat").map(|loaded| loaded.dataset);
    assert_refused(other, "nested.mat: it holds u, v over t, x, but the first file holds u");
}

#[test]
fn a_big_endian_mat_file_is_read() {
    let mut file = vec![b' '; 124];
    file.extend(b"\x01\x00MI");
    // A 1 x 5 double matrix named `u`, stored as 16-bit integers.
    let words: [u32; 18] =
        [14, 64, 6, 8, 6, 0, 5, 8, 1, 5, 0x1_0001, 0x7500_0000, 3, 10, 0x1_0100, 0xffff_0004, 0x5_0000, 0];
    file.extend(words.iter().flat_map(|word| word.to_be_bytes()));
    let data = load_bytes("u.mat", file, &select("t=0:1", "")).unwrap().dataset;
    assert_eq!(values(&data, 0, 0), [1.0, 256.0, -1.0, 4.0, 5.0]);
}

#[test]
fn a_selection_that_does_not_apply_is_explained() {
    for (file, axes, fields, cause) in [
        ("short.npz", "", "", "`v` (5 x 5) does not fit the axes t (6 values), x (5 values)"),
        ("u.npy", "", "", "t=0:1"),
        ("u.npy", "t=absent.npy", "", "no array or file is named `absent.npy`"),
        ("u.npy", "t=0:0", "", "two different finite numbers"),
        ("u.npy", "t,t", "", "given twice"),
        ("u.npy", "time", "", "write t=time"),
        ("u.npy", "t=0:1", "u=[:,5]", "outside the length 5"),
        ("u.npy", "t=0:1", "u=[:,-1]", "count from zero"),
        ("u.npy", "t=0:1", "u=[0,0,0]", "too many subscripts"),
        ("u.npy", "t=0:1", "u=[0:1,0]", "does not fit the axes"),
        ("grid.npz", "", "u=usl", "`usol` (5 x 6)"),
        ("grid.npz", "", "u=settings", "pickled"),
        ("grid.npz", "", "x=usol", "it is an axis"),
        ("nested.mat", "", "u=U", "pick one with a subscript"),
        ("absent.csv", "", "", "absent.csv: cannot read"),
    ] {
        assert_refused(read(file, axes, fields), cause);
    }
}
