//! Only what is selected is read, also in the layouts of PDEBench and The Well.

use epde_data::{Axis, Dataset, Grid, GridRun};
use epde_io::{ReadError, Selection, load, load_bytes, split_list, to_npz};
use ndarray::ArrayD;

use crate::common::{assert_refused, coordinates, fixture, names, select, values};
use crate::formulas::{T, assert_multiples_of_u, read};

fn part(file: &str, fields: &str, trajectories: &str, between: &str) -> Result<Dataset, ReadError> {
    let (trajectories, between) = (Some(trajectories.to_owned()), split_list(between));
    Ok(load(&[fixture(file)], &Selection { trajectories, between, ..select("", fields) })?.dataset)
}

#[test]
fn the_trajectories_of_a_benchmark_are_runs() {
    for (file, fields) in [("stacked.h5", &["u"][..]), ("seeded.h5", &["u", "v"]), ("well.h5", &["u", "v"])] {
        let all = read(file, "", "").unwrap();
        assert_eq!((all.axes(), &*names(&all), all.runs().len()), (&Axis::ALL[..3], fields, 3), "{file}");
        assert_eq!(coordinates(&all, 2, 0), T);
        assert_eq!(all.runs()[2].values(0)[[4, 3, 1]], 3.0 * 143.0, "{file}");
        assert_eq!(all.runs()[1].values(fields.len() - 1)[[4, 3, 1]].abs(), 2.0 * 143.0);
        assert_eq!(part(file, "", "1:", "").unwrap().runs(), &all.runs()[1..]);
        let window = all.window(Axis::T, 2..5).unwrap().window(Axis::Y, 0..2).unwrap();
        assert_eq!(part(file, "", "2", "t=1:2,y=:-1").unwrap().runs(), &window.runs()[2..]);
        assert_refused(part(file, "", "3", ""), "the file has 3");
    }
}

#[test]
fn a_group_that_is_asked_for_by_name_stays_a_group() {
    let data =
        read("seeded.h5", "t=0001.grid.t,x=0001.grid.x,y=0001.grid.y", "u=0001.data[:,:,:,1]").unwrap();
    assert_eq!((data.runs().len(), data.runs()[0].values(0)[[4, 3, 1]]), (1, -286.0));
}

#[test]
fn what_varies_along_some_axes_is_an_input() {
    let selection = Selection { inputs: split_list("depth,heating"), ..select("", "") };
    let data = load(&[fixture("well.h5")], &selection).unwrap().dataset;
    assert_eq!([2, 3].map(|input| data.runs()[1].values(input)[[3, 0, 1]]), [4.0, 2.25]);
}

#[test]
fn limits_apply_to_the_selection() {
    assert_multiples_of_u(&read("vast.h5", "", "u=u[7]").unwrap(), &[1.0]);
    assert_refused(read("vast.h5", "t=0:1,x=0:1,y=0:1", "u"), "the selection holds 1006632960 values");
}

#[test]
fn any_part_of_an_array_of_many_blocks_is_read() {
    let shape = [3, 300, 600];
    let formula = |i: usize, j: usize, k: usize| (1_000_000 * i + 1000 * j + k) as f64;
    let grid = Grid::new(shape.map(|len| (0..len).map(|i| i as f64).collect()).to_vec()).unwrap();
    let run =
        GridRun { grid, values: vec![ArrayD::from_shape_fn(&shape[..], |i| formula(i[0], i[1], i[2]))] };
    let bytes = to_npz(&Axis::ALL[..3], &["u".to_owned()], &run).unwrap();
    let read = |axes, fields| load_bytes("u.npz", bytes.clone(), &select(axes, fields)).unwrap().dataset;
    assert_eq!(read("", "").runs()[0].as_grid(), Some(&run));
    assert_eq!(values(&read("t", "u=u[:,299,7]"), 0, 0), [0, 1, 2].map(|i| formula(i, 299, 7)));
    let inner = read("t=0:1,x=0:1", "u=u[2,10:290,5:]");
    assert!(
        inner.runs()[0].values(0).indexed_iter().all(|(i, &value)| value == formula(2, i[0] + 10, i[1] + 5))
    );
}
