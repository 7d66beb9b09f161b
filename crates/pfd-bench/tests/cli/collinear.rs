//! Tables whose columns determine each other.

use serde_json::{Value, json};

use crate::Sandbox;

/// `north`, `south` and `west` are a full set of 0/1 columns, `total` is `debt` plus `rent`, and `kind` is text.
fn with_table() -> Sandbox {
    let row = |i: usize| {
        let (debt, rent, [north, south, west]) =
            (i * 7 % 23, i * 5 % 17, [0, 1, 2].map(|k| u8::from(i % 3 == k)));
        let (owner, kind) = (["True", "False"][i / 5 % 2], ["a", "b"][i / 7 % 2]);
        let repaid = ["no", "yes"][usize::from(debt + i * 11 % 13 + 3 * (i % 3) < 20)];
        format!("{debt},{rent},{},{north},{south},{west},{owner},{kind},{repaid}\n", debt + rent)
    };
    let sandbox = Sandbox::new();
    let header = "debt,rent,total,north,south,west,owner,kind,repaid\n";
    sandbox.write("t.csv", header.to_owned() + &String::from_iter((0..240).map(row)));
    sandbox.write("t.toml", "problem.source = 't.csv'\nnetwork.agents = 4\nresponse.spread = 0.6");
    sandbox
}

#[test]
fn the_verdict_names_collinear_columns_that_users_can_move() {
    let sandbox = with_table();
    let named = |settings: &str| -> Value {
        sandbox.json(&format!("analyze t.toml {settings}"))["cases"][0]["collinear_features"].take()
    };
    let regions = json!(["north", "south", "west"]);
    assert_eq!(named(""), json!([["debt", "rent", "total"], regions]));
    assert_eq!(
        named("--set problem.standardize=false --set response.movable=north"),
        json!([regions])
    );
    assert_eq!(named("--set response.movable=kind"), json!([["kind=a", "kind=b"]]));
    assert_eq!(named("--set problem.drop=['total','west']"), json!([]));
    assert_eq!(named("--set response.movable=owner"), json!([]));
    assert!(sandbox.exits(0, "analyze t.toml").0.contains("`north`,"));
}

#[test]
fn init_lets_no_two_valued_column_move_unless_it_is_told_to() {
    let sandbox = with_table();
    let init = |settings: &str| sandbox.exits(0, &format!("init t.csv {settings}")).0;
    assert!(init("").contains("\nmovable = [\"debt\", \"rent\", \"total\"]"));
    assert!(init("--set response.movable=north").contains("\nmovable = \"north\""));
    assert!(init("--set problem.drop=1-3").contains("Nothing can move"));

    sandbox.write("init.toml", init("--set problem.drop=total"));
    let case = &sandbox.json("analyze init.toml")["cases"][0];
    assert_eq!(
        [&case["retraining_converges"], &case["collinear_features"]],
        [&json!(true), &json!([])]
    );
}
