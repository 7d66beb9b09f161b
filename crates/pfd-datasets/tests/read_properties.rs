//! Any supported dialect reads back the same, and no damage makes a reader panic or hang.

use pfd_datasets::log::Log;
use pfd_datasets::read::Reading;
use pfd_datasets::{Dataset, Partition, Preparation, Table};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

/// Two numbers, in hundredths and perhaps missing, then a category and a class.
type Row = ([Option<i32>; 2], &'static str, bool);

fn rows() -> impl Strategy<Value = Vec<Row>> {
    let number = || prop::option::weighted(0.9, -10_000_000..10_000_000);
    let category = select(&["north", "a, b", "c;d", "it's", "say \"hi\"", "Köln", "#1 | x"][..]);
    let rows = prop::collection::vec(([number(), number()], category, any::<bool>()), 0..8);
    // Both classes occur, and no column is empty.
    rows.prop_map(|rows| {
        [vec![([Some(1), Some(250)], "north", true), ([Some(3), Some(4)], "north", false)], rows]
            .concat()
    })
}

fn decimal(hundredths: i32) -> String {
    format!("{:.2}", f64::from(hundredths) / 100.0)
}

#[derive(Clone, Debug)]
struct Dialect {
    delimiter: &'static str,
    line_end: &'static str,
    missing: &'static str,
    /// Decimal commas, a header, a title, quotes everywhere, a trailing delimiter, blank rows.
    ways: [bool; 6],
    encoding: &'static str,
}

fn dialects() -> impl Strategy<Value = Dialect> {
    let delimiter = select(&[",", ", ", ";", "\t", "|", " ", "   "][..]);
    let (line_end, missing) = (select(&["\n", "\r\n", "\r"][..]), select(&["?", "NA", "nan"][..]));
    let encoding = select(&["utf-8", "utf-8 with a mark", "utf-16"][..]);
    (delimiter, line_end, missing, any::<[bool; 6]>(), encoding).prop_map(
        |(delimiter, line_end, missing, ways, encoding)| Dialect {
            delimiter,
            line_end,
            missing,
            ways,
            encoding,
        },
    )
}

impl Dialect {
    const PLAIN: Self =
        Self { delimiter: ",", line_end: "\n", missing: "", ways: [false; 6], encoding: "utf-8" };

    fn write(&self, rows: &[Row]) -> Vec<u8> {
        let [commas, header, title, _, _, blank_rows] = self.ways;
        let mut lines = if title { vec!["Applications".into(), String::new()] } else { Vec::new() };
        lines.extend(header.then(|| self.line(["income", "debt", "home town", "repaid"])));
        for &(numbers, category, class) in rows {
            let mark = if commas { "," } else { "." };
            let [a, b] =
                numbers.map(|n| n.map_or(self.missing.into(), |n| decimal(n).replace('.', mark)));
            lines.push(self.line([&a, &b, category, if class { "yes" } else { "no" }]));
            lines.extend(blank_rows.then(String::new));
        }
        let text = lines.join(self.line_end);
        match self.encoding {
            "utf-8" => text.into_bytes(),
            "utf-16" => {
                format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect()
            }
            _ => format!("\u{feff}{text}").into_bytes(),
        }
    }

    fn line(&self, cells: [&str; 4]) -> String {
        let [.., quote_all, trailing, _] = self.ways;
        let quoted = |cell: &str| {
            let needed = cell.contains('"') || cell.contains(&self.delimiter[..1]);
            if quote_all || needed {
                format!("\"{}\"", cell.replace('"', "\"\""))
            } else {
                cell.into()
            }
        };
        cells.map(quoted).join(self.delimiter) + if trailing { self.delimiter } else { "" }
    }
}

fn arff(rows: &[Row]) -> Vec<u8> {
    let mut text = "@relation r\n@attribute a real\n@attribute b real\n@attribute c string\n\
                    @attribute y {no,yes}\n@data\n"
        .to_owned();
    for &(numbers, category, class) in rows {
        let [a, b] = numbers.map(|number| number.map_or("?".into(), decimal));
        let class = if class { "yes" } else { "no" };
        text += &format!("{a},{b},'{}',{class}\n", category.replace('\'', "\\'"));
    }
    text.into_bytes()
}

/// Without the category.
fn libsvm(rows: &[Row]) -> Vec<u8> {
    let line = |&(numbers, _, class): &Row| {
        let [a, b] = numbers.map(|number| number.map_or("nan".into(), decimal));
        format!("{} 1:{a} 2:{b}\n", if class { "+1" } else { "-1" })
    };
    rows.iter().map(line).collect::<String>().into_bytes()
}

fn dataset(bytes: &[u8], features: &str) -> Dataset {
    let preparation =
        Preparation { features: Some(vec![features.into()]), agents: 2, ..Preparation::default() };
    let shown = String::from_utf8_lossy(bytes);
    Table::read(bytes, &Reading::default()).expect(&shown).prepare(&preparation).expect(&shown)
}

/// Each replaces a few bytes by a piece that means something to some reader.
fn damage() -> impl Strategy<Value = Vec<(Index, usize, Vec<u8>)>> {
    let pieces = [
        "",
        "\"",
        "'",
        "\\",
        ",",
        ";",
        "\t",
        " ",
        "\n",
        "\r",
        "{",
        "}",
        ":",
        "#",
        "%",
        "-",
        ".",
        "é",
        "(",
        "€",
        "inf",
        "1e999",
        "99999999999999999999",
        "@data\n",
        "sep=",
        "\u{feff}",
        "Total",
        "0:0",
    ];
    let piece = prop_oneof![
        9 => select(pieces.to_vec()).prop_map(Vec::from),
        1 => prop::collection::vec(any::<u8>(), 0..4),
    ];
    prop::collection::vec((any::<Index>(), prop_oneof![0..3usize, 0..200usize], piece), 1..6)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_dialect_reads_back_the_same(rows in rows(), dialect in dialects()) {
        let plain = Dialect::PLAIN.write(&rows);
        prop_assert_eq!(dataset(&dialect.write(&rows), "1-3"), dataset(&plain, "1-3"));
        prop_assert_eq!(dataset(&arff(&rows), "1-3"), dataset(&plain, "1-3"));
        prop_assert_eq!(dataset(&libsvm(&rows), "1-2"), dataset(&plain, "1-2"));
    }

    #[test]
    fn damaged_text_gives_an_error_or_finite_numbers(rows in rows(), dialect in dialects(), damage in damage()) {
        let log = b"agent,theta,z\na,1,2\na,2,3.5\nb,1,0\nb,3,1\n".to_vec();
        for mut bytes in [dialect.write(&rows), arff(&rows), libsvm(&rows), log] {
            for (at, length, piece) in &damage {
                let start = at.index(bytes.len() + 1);
                bytes.splice(start..bytes.len().min(start + length), piece.iter().copied());
            }
            _ = Log::read(&bytes[..]);
            let Ok(table) = Table::read(&bytes[..], &Reading::default()) else { continue };
            for partition in [Partition::ByLabel, Partition::Dirichlet(0.1), Partition::Column("3".into())] {
                if let Ok(data) = table.prepare(&Preparation { partition, agents: 2, ..Preparation::default() }) {
                    for examples in [data.train.examples(), &data.test] {
                        prop_assert!(examples.features().padded().iter().chain(examples.labels()).all(|x| x.is_finite()));
                    }
                }
            }
        }
    }
}
