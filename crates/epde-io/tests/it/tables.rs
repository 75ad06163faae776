//! Text as instruments, spreadsheets and people write it.

use epde_data::{Axis, Dataset, Run};
use epde_io::{ReadError, load_bytes};

use crate::common::{assert_refused, coordinates, names, select, values};

pub const CLEAN: &str = "t,u\n0,1.5\n0.5,-2.25\n1,1234.5\n1.5,4\n2,0.125\n";
const TIMES: [f64; 5] = [0.0, 0.5, 1.0, 1.5, 2.0];
const U: [f64; 5] = [1.5, -2.25, 1234.5, 4.0, 0.125];

pub fn read(text: impl Into<Vec<u8>>, axes: &str, fields: &str) -> Result<Dataset, ReadError> {
    Ok(load_bytes("data.csv", text.into(), &select(axes, fields))?.dataset)
}

/// A header above so many generated lines.
pub fn table(header: &str, rows: usize, line: impl Fn(usize) -> String) -> String {
    (0..rows).fold(format!("{header}\n"), |text, i| text + &line(i) + "\n")
}

#[test]
fn dialects_give_the_same_series() {
    let semicolons = CLEAN.replace(',', ";");
    let texts = [
        CLEAN.to_owned(),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\n\n,,\n"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "\t").replace('\n', "\t\n").replace("t\tu", "Run 4 of 12, cooling\n\nTime [s]\tu"),
        table("t\tu\tsample name", 5, |i| format!("{}\t{}\ttube {i}", TIMES[i], U[i])),
        "Gain 2 dB\n".repeat(30) + CLEAN,
        CLEAN.replace(',', " ").replace('.', ","),
        CLEAN.replace(',', " | "),
        CLEAN.replace(',', "   ").replace('\n', "\n  "),
        CLEAN.replace('-', "−"),
        CLEAN.replace("1234.5", "\"1,234.5\""),
        CLEAN.replace("1234.5", "1.2345D+03"),
        CLEAN.replace("t,u", "Time (s),u [m/s]"),
        CLEAN.replace("t,u", "Run 7\nOperator,Ann\nRate,2\n\nt,u\ns,m"),
        CLEAN.replace("0,1.5\n", "") + "# late\n0,1.5\nEnd of data\n",
        format!("{CLEAN}Total,1237.875\nMean:,247.575\n"),
        format!("\u{feff}{CLEAN}"),
        format!("# {}", CLEAN.replace(',', " ")),
        format!("sep=;\n{}", semicolons.replace('.', ",")),
        semicolons.replace('.', ",").replace("1234", "1.234"),
        table(",u,t,note", 5, |i| format!("{i},{},{},\"a, b\"", U[i], TIMES[i])),
    ];
    let utf16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        let text = String::from_utf8_lossy(&bytes).into_owned();
        let data = read(bytes, "", "").unwrap_or_else(|error| panic!("{error} in {text}"));
        assert_eq!(names(&data), ["u"], "{text}");
        assert_eq!((coordinates(&data, 0, 0), &*values(&data, 0, 0)), (&TIMES[..], &U[..]), "{text}");
    }
}

#[test]
fn missing_values_have_many_spellings() {
    for spelling in ["", "NaN", "NA", "n/a", "null", "-", "#N/A", "#DIV/0!"] {
        let data = read(CLEAN.replace(",1.5\n", &format!(",{spelling}\n")), "", "").unwrap();
        let u = values(&data, 0, 0);
        assert!(u[0].is_nan() && u[1..] == U[1..], "{spelling}");
    }
}

#[test]
fn dates_and_clock_times_become_elapsed_time() {
    let check = |header: &str, cell: &dyn Fn(usize) -> String, step: f64| {
        let text = table(header, 5, |i| format!("{},{}", cell(i), U[i]));
        let expected = [0.0, 1.0, 2.0, 3.0, 4.0].map(|i| i * step);
        assert_eq!(coordinates(&read(&*text, "", "").unwrap(), 0, 0), expected, "{text}");
    };
    let day = |i: usize| [(2, 27), (2, 28), (2, 29), (3, 1), (3, 2)][i];
    check("when,u", &|i| format!("2024-{:02}-{:02}", day(i).0, day(i).1), 1.0);
    check("date,u", &|i| format!("2024{:02}{:02}", day(i).0, day(i).1), 1.0);
    check("date,u", &|i| format!("{}/{}/2024", day(i).0, day(i).1), 1.0);
    check("date,u", &|i| format!("{}.{}.2024", day(i).1, day(i).0), 1.0);
    check("date,u", &|i| format!("{} Jan 2024", 7 * i + 1), 7.0);
    check("t,u", &|i| format!("2024-01-01T12:00:00-0{i}:00"), 3600.0);
    check("t,u", &|i| format!("2024-01-01 00:00:0{}", TIMES[i]), 0.5);
    check("t,u", &|i| format!("2024022{}{:02}", 8 + (22 + i) / 24, (22 + i) % 24), 3600.0);
    check("t,u", &|i| format!("202401011{}{:02}", (58 + i) / 60, (58 + i) % 60), 60.0);
    check("t,u", &|i| [2_023_364, 2_023_365, 2_024_001, 2_024_002, 2_024_003][i].to_string(), 1.0);
    check("t,u", &|i| format!("120{}{:02}", (58 + i) / 60, (58 + i) % 60), 1.0);
    check("t,u", &|i| format!("11:{}:00 PM", 10 + i), 60.0);
    check("Date,Time,u", &|i| format!("2024-01-0{},{}:00", 1 + (22 + i) / 24, (22 + i) % 24), 3600.0);
}

#[test]
fn numbers_are_months_only_where_that_explains_a_jump() {
    let times = |cells: [&str; 5]| {
        let data = read(table("date,u", 5, |i| format!("{},{}", cells[i], U[i])), "", "").unwrap();
        coordinates(&data, 0, 0).to_vec()
    };
    let days = [0.0, 30.0, 61.0, 92.0, 121.0];
    assert_eq!(times(["202311", "202312", "202401", "202402", "202403"]), days);
    assert_eq!(times(["2023.11", "2023.12", "2024.01", "2024.02", "2024.03"]), days);
    assert_eq!(times(["200001", "200002", "200003", "200004", "200005"])[4], 200_005.0);
    assert_eq!(times(["2020.1", "2021.1", "2022.1", "2023.1", "2024.1"])[4], 2024.1);
    // Seconds since 1970, which also spell hours in the year 1801.
    assert_eq!(
        times(["1801010101", "1801010102", "1801010103", "1801010104", "1801010105"])[0],
        1_801_010_101.0
    );
}

#[test]
fn text_is_never_decoded_lossily() {
    let bytes = b"t;T \xb0C\n0;5\xa0000,5\n1;4\xa0000,5\n".to_vec();
    assert_refused(read(bytes.clone(), "", ""), "line 1: the text is not in UTF-8");
    let selection = epde_io::Selection { encoding: Some("windows-1252".into()), ..select("", "") };
    let data = load_bytes("data.csv", bytes, &selection).unwrap().dataset;
    assert_eq!((&*data.variables()[0].label, values(&data, 0, 0)), ("T °C", vec![5000.5, 4000.5]));
}

#[test]
fn labels_become_identifiers_that_equations_can_use() {
    let header = "t,Angle (rad),θ,sin,u_t,2nd mass,x,x,Na,<script>";
    let text = table(header, 5, |i| format!("{i}{}", format!(",{}", U[i]).repeat(9)));
    let data = read(&*text, "", "").unwrap();
    let expected = ["Angle", "theta", "sin1", "ut", "u2nd_mass", "x", "x2", "Na", "script"];
    assert_eq!(names(&data), expected);
    assert_eq!(data.variables()[0].label, "Angle (rad)");
    assert_eq!(names(&read(text, "t", "a=θ,angle").unwrap()), ["a", "angle"]);
    assert_eq!(names(&read(CLEAN.replace('u', "Na"), "", "").unwrap()), ["Na"]);
}

#[test]
fn a_column_may_name_the_run() {
    let text = |label| table(label, 10, |i| format!("{},{},{i}", ["b", "a"][i % 2], i / 2));
    for (label, axes) in [("Trial,t,u", ""), ("tank,t,u", "t,run=tank")] {
        let data = read(text(label), axes, "").unwrap();
        assert_eq!(values(&data, 0, 0), [0.0, 2.0, 4.0, 6.0, 8.0]);
        assert_eq!(values(&data, 1, 0), [1.0, 3.0, 5.0, 7.0, 9.0]);
    }
    assert_refused(read(text("tank,t,u"), "", ""), "run=COLUMN");
}

#[test]
fn long_form_is_a_grid_with_gaps() {
    // The point (t, x) = (5, 4) has no row.
    let text = table("x,t,u", 29, |k| format!("{},{},{}", k / 6, k % 6, 10 * (k % 6) + k / 6));
    let data = read(text, "", "").unwrap();
    let u = data.runs()[0].values(0);
    assert_eq!((data.axes(), u.shape()), (&[Axis::T, Axis::X][..], &[6, 5][..]));
    assert!(u[[3, 2]] == 32.0 && u[[5, 4]].is_nan());
}

#[test]
fn x_is_a_field_of_a_series_unless_it_is_stated_as_an_axis() {
    let text = table("t,x,u", 11, |i| format!("{i},{},{}", 4 * i % 11, i * i));
    assert_eq!(names(&read(&*text, "", "").unwrap()), ["x", "u"]);
    let data = read(text, "x,t", "").unwrap();
    let Run::Scattered(run) = &data.runs()[0] else {
        panic!("the points lie on no grid");
    };
    for (point, &u) in run.points.rows().into_iter().zip(&run.values[0]) {
        assert_eq!((point[1], u), (4.0 * point[0] % 11.0, point[0] * point[0]));
    }
}

#[test]
fn a_bare_matrix_takes_its_axes_from_the_selection() {
    let text = table("", 5, |j| [0, 10, 20, 30, 40].map(|i| (i + j).to_string()).join(","));
    assert_refused(read(&*text, "", ""), "--axes");
    assert_eq!(read(text, "x=0:1,t=0:2", "").unwrap().runs()[0].values(0)[[3, 1]], 31.0);
    assert_eq!(values(&read(&CLEAN[4..], "t=[:,0]", "").unwrap(), 0, 0), U);
}

#[test]
fn a_matrix_may_have_its_coordinates_along_its_edges() {
    let text = table("t/x,1,2,4,8,16", 5, |i| format!("{},{i},0,0,0,0", TIMES[i]));
    let data = read(text, "t=[1:,0],x=[0,1:]", "u=[1:,1:]").unwrap();
    assert_eq!(coordinates(&data, 0, 0), TIMES);
    assert_eq!(coordinates(&data, 0, 1), [1.0, 2.0, 4.0, 8.0, 16.0]);
    assert_eq!(data.runs()[0].values(0)[[3, 0]], 3.0);
}

#[test]
fn single_precision_steps_are_made_even() {
    let text = table("t,u", 50, |i| format!("{},{i}", f64::from(0.1 * i as f32)));
    let data = read(text, "", "").unwrap();
    let step = data.runs()[0].as_grid().unwrap().grid.step(0).unwrap();
    assert!((step - 0.1).abs() < 1e-7);
}

#[test]
fn faults_are_named_with_their_line() {
    let series = |line: &dyn Fn(usize) -> String| table("t;u", 5, line);
    let cases = [
        (String::new(), "data.csv: the file is empty"),
        ("t,u\n".to_owned(), "no rows of numbers"),
        ("t,u\n0,1\n".to_owned(), "too few samples on the axis t: 1"),
        (format!("{CLEAN}2.5"), "line 7: the table has 2 columns, and this line has 1"),
        (format!("{CLEAN}2.5,1,5"), "line 7: the table has 2 columns, and this line has 3"),
        (format!("{CLEAN}\r\n\r\n1,7"), "t = 1 is repeated, at line 4 and line 9"),
        (CLEAN.replace("0,1.5", "0,1.5x"), "line 2: in the column `u`, `1.5x` is not a number"),
        (CLEAN.replace(",4", ",inf"), "line 5: in the column `u`, `inf` is infinite"),
        (CLEAN.replace('t', "a"), "--axes t=NAME"),
        (CLEAN.replace('u', "t"), "the axis t could be any of"),
        (series(&|i| format!("{i};({i})")), "`(0)` is not a number"),
        (series(&|i| format!("{i};0")), "`u` is zero everywhere"),
        (series(&|i| format!("{i};2.5")), "`u` is constant"),
        (series(&|i| format!("{i};1,23{i}")), "decimal comma or a thousands comma"),
        (series(&|i| format!("{i};{i} kg")), "text such as `0 kg`"),
        (
            series(&|i| format!("01/0{}/2024;{i}", i + 1)),
            "line 3: in the column `t`, `01/02/2024` may have the day or the month first",
        ),
        (series(&|i| format!("{}:00;{i}", (22 + i) % 24)), "past midnight"),
        ("\0\u{1}\u{2}".to_owned(), "neither text nor"),
    ];
    for (text, cause) in cases {
        assert_refused(read(text, "", ""), cause);
    }
}
