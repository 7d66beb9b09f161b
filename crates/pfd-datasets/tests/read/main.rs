//! Files as people save them: each is read rightly, or refused with its cause and a key.

mod columns;
mod divided;
mod formats;
mod labels;
mod sparse;

use pfd_datasets::read::{Cells, Decimal, Delimiter, Encoding, Error, Format, Reading, Skip};
use pfd_datasets::{LeftOut, Preparation, PreprocessingReport, Role, Split, Table, Target};

/// The rows in file order and in their own units, each with its label last.
type Rows = Vec<Vec<f64>>;

fn plain() -> Preparation {
    Preparation {
        standardize: false,
        intercept: false,
        split: Split::Interleaved,
        test_share: 0.0,
        agents: 1,
        ..Preparation::default()
    }
}

fn load(
    text: &[u8],
    reading: &Reading,
    preparation: &Preparation,
) -> Result<(Rows, PreprocessingReport), String> {
    let table = Table::read(text, reading).map_err(|error| error.to_string())?;
    let (data, report) =
        table.prepare_with_report(preparation).map_err(|error| error.to_string())?;
    let examples = data.train.examples();
    let rows = examples.features().iter().zip(examples.labels()).map(|(x, &y)| [x, &[y]].concat());
    Ok((rows.collect(), report))
}

#[track_caller]
fn read(text: &str) -> (Rows, PreprocessingReport) {
    load(text.as_bytes(), &Reading::default(), &plain()).expect(text)
}

#[track_caller]
fn read_with(text: &str, reading: Reading) -> Rows {
    load(text.as_bytes(), &reading, &plain()).expect(text).0
}

#[track_caller]
fn refused(text: &str, words: &[&str]) {
    let message = load(text.as_bytes(), &Reading::default(), &plain()).expect_err(text);
    assert!(words.iter().all(|word| message.contains(word)), "{text}\n{message}");
}

fn names(report: &PreprocessingReport) -> Vec<&str> {
    report.features.iter().map(|feature| feature.name.as_str()).collect()
}

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|&text| text.into()).collect()
}

/// A header and then `count` rows.
fn generated(header: &str, count: usize, row: impl Fn(usize) -> String) -> String {
    (0..count).fold(header.to_owned(), |text, k| text + "\n" + &row(k))
}

#[test]
fn every_dialect_gives_the_same_rows() {
    let expected = [[1.5, 2000.0, 1.0], [-0.25, 30.0, 0.0], [4.0, 0.0, 1.0]];
    for text in [
        "1.5,2000,1\n-0.25,30,0\n4,0,1",
        "a,b,y\r\n1.5,2000,1\r\n\r\n-0.25,30,0\r4,0,1\r\n,,\r\n",
        "a;b;y;\n1,5;2.000;1;\n-0,25;30;0;\n4;0;1;\n",
        "a,b,y\n1.5,2000,1,\n-0.25,30,0,\n4,0,1,\n",
        "1,5 2000 1\n-0,25 30 0\n4 0 1\n",
        "sep=|\na|b|y\n1.5|2 000|1\n−0.25|30|0\n4|0|1\n",
        "  1.5   2e3\t1 \n -0.25   30\t0\n  4 0 1\n\n",
        "a, b, y\n1.5, \"$2,000\", Yes\n(0.25), $30, no \n4, 0, YES\n",
        "a\tb\ty\n150%\t2000\t1\n-25 %\t30\t0\n400%\t0\t1\n",
        "Loans, as of May\n\nRows,3\na,b,y\n1.5,2000,1\n# checked\n-0.25,30,0\n4,0,1\n",
        "Loans,,\nmoney,,outcome\na,b,y\n1.5,2000,1\n-0.25,30,0\n4,0,1\n",
        "X1,X2,X3\na,b,y\n1.5,2000,1\n-0.25,30,0\n4,0,1\n",
        "# made by a script\n# a,b,y\n1.5,2000,1\n-0.25,30,0\n4,0,1\n",
        ",0,1,2\n0,1.5,2000,1\n1,-0.25,30,0\n2,4,0,1\n",
        "\"a\" \"b c\" \"y\"\n\"1\" 1.5 2000 1\n\"2\" -0.25 30 0\n\"3\" 4 0 1\n",
        "+1 1:1.5 2:2000 \n-1 qid:7 1:-0.25 2:30 # second\n+1 1:4\n",
        "1 0:1.5 1:2000\n0 1:30 0:-0.25\n1 0:4\n",
        "% note\n@RELATION r\n@attribute 'a b' real\n@attribute c;d NUMERIC\n@attribute y {no, 'y,s'}\n\
         @data\n1.5, 2000, \"y,s\" % first\n{0 -0.25, 1 30}\n{0 4,2 'y,s'}\n",
    ] {
        assert_eq!(read(text).0, expected, "{text}");
    }
}

#[test]
fn a_first_row_of_numbers_is_data() {
    assert_eq!(read("3,2,1\n4,5,0").0, [[3.0, 2.0, 1.0], [4.0, 5.0, 0.0]]);
    assert_eq!(read("3,2,g\n4,5,b").0.len(), 2);
    assert_eq!(read("?,2,1\n4,5,0").0.len(), 2);
}

#[test]
fn spaces_inside_cells_are_no_delimiter() {
    for text in ["25,12 Main St,yes\n31,14 High St,no", "36 months,5,yes\n60 months,7,no"] {
        assert_eq!(read(text).1.layout.delimiter, Some(Delimiter::Comma));
    }
}

#[test]
fn a_byte_order_mark_is_no_part_of_a_name() {
    let text = "\u{feff}y,x\n1,0\n2,1\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), &utf16] {
        assert_eq!(Table::read(bytes, &Reading::default()).unwrap().names(), ["y", "x"]);
    }
}

#[test]
fn another_encoding_must_be_named() {
    let text = b"gr\xf6\xdfe,y\n1,0\n2,1\n";
    let message = Table::read(&text[..], &Reading::default()).unwrap_err().to_string();
    assert!(message.contains("line 1") && message.contains("problem.encoding"));
    let reading = Reading { encoding: Encoding::named("latin1"), ..Reading::default() };
    assert_eq!(Table::read(&text[..], &reading).unwrap().names(), ["größe", "y"]);
}

#[test]
fn doubt_names_the_key_that_settles_it() {
    let reading = Reading::default;
    let thousands = "x;y\n1.234;0\n800;1\n";
    refused(thousands, &["line 2, column 1", "problem.decimal"]);
    refused("x,y\n\"1,234\",0\n\"2,500\",1\n", &["line 2, column 1", "problem.decimal"]);
    for (decimal, value) in [(Decimal::Point, 1.234), (Decimal::Comma, 1234.0)] {
        assert_eq!(
            read_with(thousands, Reading { decimal: Some(decimal), ..reading() })[0][0],
            value
        );
    }

    let years = "2019,2020,y\n5,6,0\n7,8,1\n";
    refused(years, &["line 1", "problem.header"]);
    assert_eq!(read_with(years, Reading { header: Some(true), ..reading() }).len(), 2);
    refused("0,1,2\n5,6,0\n7,8,1\n", &["problem.header"]);
    refused("12x,yes\n5,no\n7,yes\n", &["line 1", "`12x`", "problem.header"]);
    refused(
        &generated("2019,class", 12, |k| format!("{k},{}", ["a", "b"][k % 2])),
        &["problem.header"],
    );

    let units = "mass,height,y\nkg,m,flag\n5,6,0\n7,8,1\n";
    refused(units, &["lines 1 and 2", "problem.skip_rows"]);
    for skip in [Skip::Lines(vec![2]), Skip::First(1)] {
        assert_eq!(read_with(units, Reading { skip_rows: Some(skip), ..reading() }).len(), 2);
    }

    let two_ways = "a;b,c\nd;e,f\n";
    refused(two_ways, &["comma", "semicolon", "problem.delimiter"]);
    let settled = Reading { delimiter: Some(Delimiter::Comma), header: Some(false), ..reading() };
    assert_eq!(read_with(two_ways, settled).len(), 2);
}

#[test]
fn a_row_of_totals_is_not_learnt_from() {
    let rows = "name,x,y\na,1,1\na,2,0\nb,4,1\nb,8,1\n";
    for last in ["Total,15,3", "Average:,3.75,0.75", ",15,3"] {
        let text = format!("{rows}{last}\n");
        refused(&text, &["line 6", "totals", "problem.skip_rows"]);
        let skipping =
            |lines| Reading { skip_rows: Some(Skip::Lines(lines)), ..Reading::default() };
        assert_eq!(read_with(&text, skipping(vec![6])).len(), 4);
        assert_eq!(Table::read(text.as_bytes(), &skipping(vec![])).unwrap().rows(), 5);
    }
}

#[test]
fn faults_are_refused_with_their_place() {
    let arff = "@relation r\n@attribute x real\n@attribute y {a,b}\n@data\n1,a\n";
    for (text, words) in [
        ("x,z,y\n1,2,0\n\n3,12x,1\n5,6,1", &["line 4, column 2 (`z`)", "`12x`"][..]),
        ("x,z,y\n1,12x,0\n3,4,1\n5,6,1", &["line 2, column 2"]),
        ("x,y\n1,0\n2,1\n3,1x\n", &["line 4, column 2"]),
        ("x,z,y\n1,2,0\n3,1\n5,6,1", &["line 3 has 2 cells", "3 columns"]),
        ("1,0\n3,4,1\n5,6,0", &["line 1 has 2 cells"]),
        ("x,y\n1,0\n3,1,7\n5,1", &["line 3 has 3 cells"]),
        ("x,y\n1,0\ninf,1\n", &["line 3", "`inf`"]),
        ("-inf,0\n1,1\n", &["line 1", "`-inf`"]),
        ("x,y\n1e200,0\n1,1\n", &["line 2", "`1e200`"]),
        ("x,y\n$1,0\n$2,1\n€3,1\n", &["line 4", "`€3`"]),
        ("x,y\n10%,0\n20%,1\n30,1\n", &["line 4", "`30`"]),
        ("x,y\nunknown,0\nunknown,1\n3,1\nunknown,0\n", &["line 2", "problem.missing"]),
        ("x,note,y\n1,\"a\nb\",0\n2,c\n3,d,1\n", &["line 4 has 2 cells"]),
        ("x,y\n1,no\n2,\"yes\n3,no\n", &["quote", "line 3"]),
        ("x,y\n1,no\n2,\"yes\n3,no\"\n4,yes\n", &["quote", "line 3"]),
        ("1 1:2\n0 1:inf\n1 1:3", &["line 2", "`1:inf`"]),
        ("1 1:2\n0 1:3 1:4\n", &["line 2", "each index once"]),
        (&format!("{arff}2,c\n"), &["line 6", "column 2", "`c`"]),
        (&format!("{arff}2\n"), &["line 6 has 1 cells"]),
        ("", &["no rows"]),
        ("x,y\n", &["no rows"]),
        ("1\n2\n3\n", &["one cell each"]),
    ] {
        refused(text, words);
    }
    refused(&generated("mass,y", 30, |k| format!("{} kg,{}", 60 + k % 9, k % 2)), &["`60 kg`"]);
}

#[test]
fn libsvm_counts_from_one() {
    let table = Table::read("1 1:7 2:3".as_bytes(), &Reading::default()).unwrap();
    assert_eq!((table.layout().format, table.names()), (Format::Libsvm, vec!["x1", "x2", "label"]));
}

#[test]
fn libsvm_takes_the_users_missing_markers() {
    let marking = |markers: &[&str]| Reading { missing: strings(markers), ..Reading::default() };
    let text = "0 1:-999.0\n1 1:2\n0 1:None\n1 1:6\n0 1:-999\n";
    assert_eq!(
        read_with(text, marking(&["-999", "none"])),
        [[4.0, 0.0], [2.0, 1.0], [4.0, 0.0], [6.0, 1.0], [4.0, 0.0]]
    );
    let zeros = read_with("-1\n1 1:2\n-1 1:0.0\n1 1:6\n-1\n", marking(&["0"]));
    assert_eq!(zeros, [[4.0, 0.0], [2.0, 1.0], [4.0, 0.0], [6.0, 1.0], [4.0, 0.0]]);
}

#[test]
fn columns_in_memory_are_read_like_their_file() {
    let text = "x,price,town,floor,y\n\
                1.5,$3,Bern,2,no\n\
                NaN,$5, bern ,1,yes\n\
                -999.0,,Chur,2,no\n\
                4.5,$10,unknown,3,yes\n";
    let missing = strings(&["-999", "unknown"]);
    let columns = [
        ("x".into(), Cells::Numbers(vec![1.5, f64::NAN, -999.0, 4.5])),
        ("price".into(), Cells::Text(strings(&["$3", "$5", "", "$10"]))),
        ("town".into(), Cells::Text(strings(&["Bern", " bern ", "Chur", "unknown"]))),
        ("floor".into(), Cells::Categories(strings(&["2", "1", "2", "3"]))),
        ("y".into(), Cells::Text(strings(&["no", "yes", "no", "yes"]))),
    ];
    let table = Table::from_columns(&columns, &missing).unwrap();
    let (data, report) = table.prepare_with_report(&plain()).unwrap();
    assert_eq!(data.train.examples().features()[2], [3.0, 6.0, 0.0, 1.0, 0.0, 1.0, 0.0]);

    let file = Table::read(text.as_bytes(), &Reading { missing, ..Reading::default() }).unwrap();
    let declared = Preparation { categorical: strings(&["floor"]), ..plain() };
    let (file_data, mut file_report) = file.prepare_with_report(&declared).unwrap();
    assert_eq!(data, file_data);
    file_report.layout = table.layout().clone();
    assert_eq!(report, file_report);
}

#[test]
fn columns_in_memory_must_be_equally_long() {
    let zeros = |rows| (String::new(), Cells::Numbers(vec![0.0; rows]));
    let refusal = |columns: &[_]| Table::from_columns(columns, &[]).unwrap_err();
    assert_eq!(
        refusal(&[zeros(3), zeros(3), zeros(2)]),
        Error::ColumnLength { column: 3, expected: 3, found: 2 }
    );
    assert_eq!(refusal(&[zeros(0), zeros(0)]), Error::Empty);
    assert_eq!(refusal(&[]), Error::Empty);
}

#[test]
fn missing_cells_are_filled_from_the_training_rows() {
    let text = "x,kind,y\n1,a,0\n?,a,1\n5,NA,0\n100,b,1\nNA,a,0\n,b,1\n7,b,\n3,a,1\n";
    let preparation = Preparation { test_share: 0.25, ..plain() };
    let (rows, report) = load(text.as_bytes(), &Reading::default(), &preparation).unwrap();
    assert_eq!((report.rows, report.unlabelled_rows, report.missing_cells()), (7, 1, 4));
    assert_eq!(rows[1], [3.0, 1.0, 0.0, 1.0], "100 is held out, and 7 has no label");
    assert_eq!(rows[2], [5.0, 0.8, 0.2, 0.0]);

    let own = Reading { missing: vec!["-999".into(), "none".into()], ..Reading::default() };
    assert_eq!(read_with("x,y\n-999.0,0\nNone,1\n4,1\n", own)[..2], [[4.0, 0.0], [4.0, 1.0]]);
}

#[test]
fn text_is_one_hot_and_does_not_move() {
    let (rows, report) = read("age,town,y\n30,Zürich,0\n40,Bern,1\n50, ZU\u{308}RICH,1\n");
    assert_eq!(names(&report), ["age", "town=Bern", "town=Zürich"]);
    assert_eq!(rows[2], [50.0, 0.0, 1.0, 1.0]);
    assert_eq!(report.movable(None).unwrap(), [true, false, false]);
    assert_eq!(report.movable(Some(&["town".into()])).unwrap(), [false, true, true]);
    assert!(report.movable(Some(&["y".into()])).is_err());

    let doors = "doors,y\n4,0\n2,1\n5more,1\n2.0,0\n";
    refused(doors, &["problem.categorical"]);
    let declared = Preparation { categorical: vec!["doors".into()], ..plain() };
    let (_, report) = load(doors.as_bytes(), &Reading::default(), &declared).unwrap();
    assert_eq!(names(&report), ["doors=2", "doors=4", "doors=5more"]);

    let all_text = generated("colour,y", 8, |k| ["red,no", "#00f,yes"][k % 2].into());
    assert_eq!(names(&read(&all_text).1), ["colour=#00f", "colour=red"]);
}

#[test]
fn columns_that_teach_nothing_are_left_out_and_shown() {
    let row =
        |k| format!("{k},{},2024-01-{:02},person {k},,{},{k},{}", 900 - k, 1 + k % 5, k % 3, k % 2);
    let (_, report) = read(&generated(",id,day,name,blank,x,x,y", 12, row));
    let reasons = [
        LeftOut::RowNumbers,
        LeftOut::Identifier,
        LeftOut::Dates,
        LeftOut::FreeText,
        LeftOut::Empty,
    ];
    assert!(
        report.columns.iter().zip(reasons).all(|(column, why)| column.role == Role::LeftOut(why))
    );
    assert_eq!(names(&report), ["x (column 6)", "x (column 7)"]);
    assert!(report.columns[6].may_be_identifier);

    let headerless = generated("1,7,0", 6, |k| format!("{},{},1", k + 2, k % 2));
    assert_eq!(names(&read(&headerless).1), ["column 2"]);
}

#[test]
fn the_positive_class_sorts_last_whatever_the_order_and_counts() {
    for [no, yes] in [["0", "1"], ["-1", "+1"], ["no", "yes"], ["False", "True"], ["9", "10"]] {
        let (rows, report) = read(&format!("x,y\n1,{yes}\n2,{no}\n3,{no}\n"));
        assert_eq!(rows, [[1.0, 1.0], [2.0, 0.0], [3.0, 0.0]]);
        let (_, reversed) = read(&format!("x,y\n1,{no}\n2,{yes}\n3,{yes}\n"));
        for target in [report.target, reversed.target] {
            assert!(
                matches!(target, Target::Classes { positive, .. } if yes.ends_with(&positive[0]))
            );
        }
    }
}

#[test]
fn three_text_labels_need_a_positive_to_become_two_classes() {
    let text = "x,y\n1,low\n2,high\n3,mid\n";
    let two = Preparation { task: Some(pfd_datasets::Task::Classification), ..plain() };
    let message = load(text.as_bytes(), &Reading::default(), &two).unwrap_err();
    assert!(message.contains("`high`, `low`, `mid`") && message.contains("problem.positive"));
    let picking = |positive: &str| {
        let preparation = Preparation { positive: vec![positive.into()], ..plain() };
        load(text.as_bytes(), &Reading::default(), &preparation)
    };
    assert_eq!(picking(" HIGH ").unwrap().0, [[1.0, 0.0], [2.0, 1.0], [3.0, 0.0]]);
    assert!(picking("top").unwrap_err().contains("`high`, `low`, `mid`"));
    refused("x,y\n1,a\n2,A\n", &["in every row"]);
}

#[test]
fn limits_are_refused_before_the_memory_is_taken() {
    refused("1 1:1\n0 4000000000:1\n", &["line 2", "100000 columns"]);
    refused(
        &generated("zip,y", 4000, |k| format!("z{},{}", k % 1001, k % 2)),
        &["`zip`", "1000 categories"],
    );
    refused(&"9".repeat(10_000_001), &["bytes in a line"]);
}

#[test]
fn only_memory_limits_the_features() {
    let six_columns = |k: usize| format!("z{},", k % 900).repeat(6) + ["0", "1"][k % 2];
    assert_eq!(read(&generated("a,b,c,d,e,f,y", 2700, six_columns)).1.features.len(), 6 * 900);
}
