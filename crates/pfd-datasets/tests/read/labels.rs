//! The label and its kind are taken unasked only where they are clear.

use pfd_datasets::read::{Cells, Reading};
use pfd_datasets::{Partition, Preparation, PreprocessingReport, Table, Target, Task};

use crate::{generated, load, plain, read, refused, strings};

fn report(text: &str, preparation: Preparation) -> Result<PreprocessingReport, String> {
    Ok(load(text.as_bytes(), &Reading::default(), &preparation)?.1)
}

fn squared() -> Preparation {
    Preparation { task: Some(Task::Regression), ..plain() }
}

fn positive(labels: &[&str]) -> Preparation {
    Preparation { positive: strings(labels), ..plain() }
}

/// 60 rows, with a column for each letter of `kinds`.
fn table(header: &str, kinds: &str) -> String {
    let cell = |kind, k: usize| match kind {
        'i' => (k + 1).to_string(),
        'n' => format!("{}.5", k * 7 % 31),
        'b' => usize::from(k.is_multiple_of(3)).to_string(),
        't' => ["bad", "good"][k % 2].into(),
        'w' => (k % 6).to_string(),
        _ => unreachable!(),
    };
    generated(header, 60, |k| kinds.chars().map(|kind| cell(kind, k)).collect::<Vec<_>>().join(","))
}

#[test]
fn the_last_column_is_refused_where_another_is_as_likely() {
    let named = include_str!("files/label_not_last.csv");
    refused(named, &["`outcome`", "`depth`", "problem.label"]);
    let stated = Preparation { label: Some("outcome".into()), ..plain() };
    assert_eq!(report(named, stated).unwrap().features.len(), 2);

    let credit = table(",late,debt,dependents", "ibnw");
    for preparation in [plain(), squared(), positive(&["1"])] {
        assert!(report(&credit, preparation).unwrap_err().contains("`late`"));
    }
    for (header, kinds, likely) in [
        ("age,late,debt", "nbn", "`late`"),
        ("late,debt,owner", "bnb", "`late`"),
        ("survived,age,sex", "bnt", "`survived`"),
        ("age,Target,owner", "nnb", "`Target`"),
        ("y,x1,x2", "nnn", "`y`"),
        ("label,x,y", "wnn", "`label`"),
        ("", "wnn", "`column 1`"),
        ("age,debt,id", "nni", "an identifier"),
    ] {
        refused(&table(header, kinds), &[likely, "problem.label"]);
    }
}

#[test]
fn the_last_column_is_taken_where_nothing_speaks_for_another() {
    let dropping = Preparation { drop: strings(&["sex"]), ..plain() };
    let by_sex = Preparation { partition: Partition::Column("sex".into()), agents: 2, ..plain() };
    for (header, kinds, preparation) in [
        ("id,limit,sex,default next month", "inbb", plain()),
        ("", "bnnt", plain()),
        ("sex,work_class,target", "twt", plain()),
        ("sex,age,y", "tnn", plain()),
        ("x,y,repaid", "nnt", plain()),
        ("temp,wind,humidity", "nnn", plain()),
        ("age,sex,charges", "ntn", squared()),
        ("age,sex,grade", "nbw", positive(&["4", "5"])),
        ("sex,age,charges", "tnn", dropping),
        ("sex,age,charges", "tnn", by_sex),
    ] {
        let report = report(&table(header, kinds), preparation).expect(header);
        assert_eq!(report.label, report.columns[kinds.len() - 1].name);
    }
    let libsvm = generated("", 60, |k| format!("{k}.5 1:{} 2:{k}", k % 2));
    assert_eq!(read(&libsvm).1.label, "label");
}

#[test]
fn three_to_twenty_whole_numbers_need_a_loss() {
    let with_values = |count| generated("x,y", 63, |k| format!("{k}.5,{}", k % count));
    for count in [3, 10, 20] {
        refused(&with_values(count), &["`0`, `1`, `2`", "problem.loss", "problem.positive"]);
        let target = |preparation| report(&with_values(count), preparation).unwrap().target;
        assert!(matches!(target(squared()), Target::Number { .. }));
        assert!(matches!(target(positive(&["2"])), Target::Classes { .. }));
    }
    assert!(matches!(read(&with_values(21)).1.target, Target::Number { mean: 10.0, .. }));
    assert!(matches!(read("x,y\n1,0.5\n2,1\n3,3").1.target, Target::Number { mean: 1.5, .. }));
}

#[test]
fn columns_in_memory_follow_the_same_rules() {
    let column = |name: &str, count: u32| {
        (name.into(), Cells::Numbers((0..60).map(|k| f64::from(k % count)).collect()))
    };
    let refusal = |columns: &[_]| {
        Table::from_columns(columns, &[]).unwrap().prepare(&plain()).unwrap_err().to_string()
    };
    assert!(refusal(&[column("late", 2), column("debt", 50)]).contains("`late`"));
    assert!(refusal(&[column("pixel", 50), column("digit", 10)]).contains("problem.loss"));
}

#[test]
fn several_labels_can_be_positive() {
    let text = include_str!("files/two_spellings.csv");
    let PreprocessingReport { target, .. } = report(text, positive(&["high.", "HIGH"])).unwrap();
    let [high, low] = [["high", "high."], ["low", "low."]].map(|labels| strings(&labels));
    assert_eq!(target, Target::Classes { positive: high, negative: low, positives: 15 });
    assert!(report(text, positive(&["high", "top"])).unwrap_err().contains("`top`"));
    let every = positive(&["high", "high.", "low", "low."]);
    assert!(report(text, every).unwrap_err().contains("every value"));
}

#[test]
fn three_text_labels_are_classes_in_sorted_order_unless_two_are_alike() {
    let text =
        generated("x,y", 60, |k| format!("{k}.5,{}", ["pear", "Fig", "apple", "pear"][k % 4]));
    let names = strings(&["apple", "Fig", "pear"]);
    assert_eq!(read(&text).1.target, Target::ManyClasses { names, rows: vec![15, 15, 30] });

    let many = || Preparation { task: Some(Task::ManyClasses), ..plain() };
    let digits = generated("x,y", 48, |k| format!("{k}.5,{}", k % 12));
    let names = Vec::from_iter((0..12).map(|digit| digit.to_string()));
    let target = report(&digits, many()).unwrap().target;
    assert_eq!(target, Target::ManyClasses { names, rows: vec![4; 12] });

    let alike = include_str!("files/two_spellings.csv");
    refused(alike, &["`high`, `high.`", "problem.positive", "softmax"]);
    assert_eq!(report(alike, many()).unwrap().target.outputs(), 4);
}
