//! `predict`, the models in a folder, and a separate test file.

use std::fs;

use serde_json::{Value, json};

use crate::{Sandbox, assert_near};

/// y = 3 + 2·size − 5·owner + (0, 1 or 4 for the zones 1, 2 and 7), without noise.
fn houses() -> Sandbox {
    let rows = (0..24).map(|row| {
        let (size, owner, (zone, worth)) =
            (10 + row, row % 2, [(1, 0), (2, 1), (7, 4)][row as usize % 3]);
        format!(
            "{size},{},{zone},{}\n",
            ["False", "True"][owner as usize],
            3 + 2 * size - 5 * owner + worth
        )
    });
    let sandbox = Sandbox::new();
    sandbox.write("houses.csv", format!("size,owner,zone,y\n{}", String::from_iter(rows)));
    sandbox.write(
        "houses.toml",
        "iterations = 400
         response.sensitivity = 0
         network.agents = 2
         algorithm = { kind = 'centralized', batch = 'full', step = 0.7 }
         [problem]
         kind = 'table'
         source = 'houses.csv'
         categorical = ['zone']
         missing = [-1]
         loss = 'squared'
         l2 = 1e-9
         test_share = 0",
    );
    sandbox
}

fn assert_all_near(found: &Value, expected: &[f64]) {
    assert_eq!(found.as_array().unwrap().len(), expected.len());
    expected.iter().enumerate().for_each(|(row, &value)| assert_near(&found[row], value, 1e-5));
}

#[test]
fn a_table_is_scored_in_its_own_units_however_it_is_written() {
    let sandbox = houses();
    sandbox.exits(0, "run houses.toml --out out");
    let file: Value = serde_json::from_str(&sandbox.read("out/model.json")).unwrap();
    assert_near(&file["models"][0]["coefficients"]["size"], 2.0, 1e-6);
    assert_near(&file["models"][0]["coefficients"]["owner"], -5.0, 1e-6);
    assert!(sandbox.read("out/report.html").contains("<td>owner</td><td>-5</td>"));

    // The mean size is 21.5, half are owners, and the zones' mean worth is 5/3.
    let expected = [3.0 + 20.0 - 5.0 + 4.0, 3.0 + 43.0 + 1.0, 3.0 + 5.0 - 2.5 + 5.0 / 3.0];
    let files = [
        "note,ZONE,owner,size\na,7,True,10\nb,2,False,\nc,9,,2.5\n",
        "zone;size;owner\n7,0;10;1\n2;-1;0\nelsewhere;2,5;NA\n",
        "@relation r\n@attribute size string\n@attribute owner {true,false}\n@attribute zone string\n\
         @data\n10,true,7\n?,false,2\n2.5,?,?\n",
    ];
    for text in files {
        sandbox.write("new", text);
        assert_all_near(&sandbox.json("predict out new")["prediction"], &expected);
    }
    sandbox.write("new", "size,owner,zone\n,,9\n");
    let (csv, notes) = sandbox.exits(0, "predict out/model.json new");
    assert!(
        csv.starts_with("score,probability,prediction\n45.1666") && csv.contains(",,45.1666"),
        "{csv}"
    );
    assert!(notes.contains("`zone`") && notes.contains("`9`"), "{notes}");

    sandbox.write("new", "10,True,7\n");
    sandbox.refuses("predict out new", &["new"]);
    assert_all_near(
        &sandbox.json("predict out new --set problem.header=false")["score"],
        &expected[..1],
    );
    sandbox
        .refuses("predict out new --set problem.l2=1", &["problem.l2", "how its file is written"]);
    for (text, words) in [
        ("size,zone\n1,2\n", ["lacks `owner`", "`size`, `zone`"]),
        ("size,size,owner,zone\n1,2,1,2\n", ["more than one", "`size`"]),
        ("size,owner,zone\n1,1,1\nbig,1,1\n", ["line 3", "`big`"]),
    ] {
        sandbox.write("new", text);
        sandbox.refuses("predict out new", &words);
    }

    let written = sandbox.read("out/model.json");
    fs::remove_file(sandbox.path("out/model.json")).unwrap();
    sandbox.refuses("predict out houses.csv", &["no model.json", "repeat the `run`"]);
    sandbox.exits(0, "run houses.toml --out out");
    assert_eq!(sandbox.read("out/model.json"), written);
    sandbox.write("edited.json", written.replacen("\"features\": 5", "\"features\": 6", 1));
    sandbox.refuses("predict edited.json houses.csv", &["there is no model"]);
    sandbox.write("edited.json", written.replacen("\"format\": 1", "\"format\": 9", 1));
    sandbox.refuses("predict edited.json houses.csv", &["format 9"]);
}

#[test]
fn one_of_several_models_must_be_chosen() {
    let sandbox = houses();
    sandbox.write("new.csv", "size,owner,zone\n10,True,7\n");
    sandbox.exits(0, "run houses.toml --out out --set sweep.algorithm.step=[0.7,50]");
    sandbox.refuses(
        "predict out new.csv",
        &["2 models", "--case algorithm.step=0.7 --algorithm centralized"],
    );
    sandbox.refuses("predict out new.csv --case step=50", &["diverged"]);
    sandbox.refuses("predict out new.csv --case step=3", &["no model fits"]);
    sandbox.refuses("predict out new.csv --case step=50 --point optimum", &["analyze --out"]);
    for choice in ["--case algorithm.step=0.70", "--case step=50 --point stable"] {
        assert_all_near(&sandbox.json(&format!("predict out new.csv {choice}"))["score"], &[22.0]);
    }

    sandbox.exits(0, "analyze houses.toml --out analysed");
    sandbox.refuses("predict analysed new.csv", &["--point stable", "--point optimum"]);
    assert_all_near(&sandbox.json("predict analysed new.csv --point optimum")["score"], &[22.0]);
}

#[test]
fn labels_and_categories_keep_their_spelling() {
    let sandbox = Sandbox::new();
    let rows = "NA,0,=a\nAa,0,'b,c'\nAA,0,d\n".repeat(4);
    let head =
        "@relation r\n@attribute code {NA,Aa,AA}\n@attribute x real\n@attribute y {=a,'b,c',d}";
    sandbox.write("codes.arff", format!("{head}\n@data\n{rows}"));
    sandbox.write(
        "codes.toml",
        "iterations = 1\nproblem = { kind = 'table', source = 'codes.arff', test_share = 0 }
        network.agents = 2\nresponse.sensitivity = 0",
    );
    sandbox.exits(0, "analyze codes.toml --out out");
    sandbox.write("new.csv", "x,code\n1,AA\n2,NA\n3,Aa\n");
    let found = sandbox.json("predict out new.csv --point static");
    assert_eq!(found["prediction"], json!(["d", "=a", "b,c"]));
    let p = found["probability"][0].as_f64().unwrap();
    assert_near(&found["score"][0], (p / (1.0 - p)).ln(), 1e-9);
    let csv = sandbox.exits(0, "predict out new.csv --point static").0;
    assert!(csv.starts_with(
        "score,probability,prediction,probability_=a,\"probability_b,c\",probability_d\n"
    ));
    assert!(csv.contains(",'=a,") && csv.contains(",\"b,c\","), "{csv}");
}

#[test]
fn a_test_file_is_encoded_as_the_training_rows_are() {
    let sandbox = houses();
    // Its errors are 1, 0 and 3, and the last row has no label.
    sandbox.write("test.csv", "y,zone,owner,size,w\n23,7,1,10,1\n47,2,0,,1\n8,1,0,1,2\n,1,0,1,1\n");
    let run = "run houses.toml --set problem.test_source=test.csv";
    assert_near(&sandbox.json(run)["runs"][0]["metrics"]["test_error"], 10.0 / 3.0, 1e-5);
    sandbox.refuses(&format!("{run} --set problem.test_share=0.1"), &["problem.test_share"]);

    sandbox.write("train.csv", format!("x,w,g,y\n{}", "0,1,a,no\n1,1,b,yes\n".repeat(10)));
    sandbox.write("test.csv", "g,y,w,x\nc,YES,3,1\nc,yes,1,0\na,no,0,0\n");
    let keys = "--set problem.test_source=test.csv --set problem.row_weights=w --set problem.groups=g \
        --set problem.features=x --set response.sensitivity=0 --set iterations=50";
    sandbox.write("own.toml", sandbox.exits(0, &format!("init train.csv {keys}")).0);
    assert_near(
        &sandbox.json("run own.toml --out out")["runs"][0]["metrics"]["test_accuracy"],
        0.75,
        1e-12,
    );
    assert!(sandbox.read("out/groups.csv").contains(",g,c,"));
    sandbox.write("test.csv", "g,y,w,x\nc,yes.,3,1\n");
    sandbox.refuses("run own.toml", &["problem.test_source", "`yes.`", "`no`, `yes`"]);
    sandbox.write("test.csv", "g,y,x\nc,yes,1\n");
    sandbox.refuses("run own.toml", &["problem.test_source", "lacks `w`"]);
}
