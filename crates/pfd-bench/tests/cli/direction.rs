//! Which way users move is given and said in the table's own words.

use std::fmt::Write;

use serde_json::json;

use crate::Sandbox;

const TO_YES: &str = "Users move so as to be given `default = yes`.";
const TO_NO: &str = "Users move so as to be given `default = no`.";
const DEFAULTERS: &str = "Users with `default = yes` move so as to be given `default = no`.";

/// Those in more debt default more often. `t.toml` is what `init` writes for them.
fn with_debts() -> Sandbox {
    let (sandbox, mut text) = (Sandbox::new(), "debt,region,default\n".to_owned());
    for row in 0..400 {
        let label = if row % 20 + row % 11 > 17 { "yes" } else { "no" };
        writeln!(text, "{},{},{label}", row % 20, ["north", "south", "west"][row % 3]).unwrap();
    }
    sandbox.write("t.csv", text);
    let init = "init t.csv --set iterations=10 --set network.agents=2";
    sandbox.write("t.toml", sandbox.exits(0, init).0);
    sandbox
}

/// `run` and `analyze` both say `sentence`.
fn assert_says(sandbox: &Sandbox, line: &str, sentence: &str) {
    let (run, analysis) = (format!("run {line}"), format!("analyze {line}"));
    for text in [sandbox.exits(0, &run).1, sandbox.exits(0, &analysis).0] {
        assert!(text.contains(sentence), "{line}\n{text}");
    }
}

#[test]
fn a_class_that_reacts_alone_moves_away_from_its_own_label() {
    let sandbox = with_debts();
    let case = |keys: &str| sandbox.json(&format!("analyze t.toml {keys}"))["cases"][0].take();
    let still = case("--set response.sensitivity=0")["risk_at_stable_point"].as_f64();
    for (class, away, wanted) in [("positives", "lower", "no"), ("negatives", "raise", "yes")] {
        let keys = format!("--set response.reacting={class}");
        let found = case(&keys);
        // Users who pass for the other class make the classes harder to tell apart.
        assert!(found["risk_at_stable_point"].as_f64() > still);
        assert_eq!(found["movement"]["wanted"], json!([wanted]));
        assert_eq!(found, case(&format!("{keys} --set response.direction={away}-score")));
        assert_eq!(found, case(&format!("{keys} --set response.wanted={wanted}")));
    }
    let told = case("--set response.reacting=positives --set response.wanted=YES");
    assert!(told["risk_at_stable_point"].as_f64() < still);
}

#[test]
fn a_file_from_init_follows_later_changes() {
    let sandbox = with_debts();
    let file = sandbox.read("t.toml");
    assert!(file.contains(TO_YES) && file.contains("wanted = \"yes\""), "{file}");
    assert_says(&sandbox, "t.toml", TO_YES);
    assert_says(&sandbox, "t.toml --set response.direction=lower-score", TO_NO);
    assert_says(&sandbox, "t.toml --set response.wanted=no", TO_NO);
    sandbox.write("edited.toml", file.replace("= \"everyone\"", "= \"positives\""));
    assert_says(&sandbox, "edited.toml", DEFAULTERS);

    let (file, _) = sandbox.exits(0, "init t.csv --set response.wanted=no --set iterations=10");
    assert!(file.contains(TO_NO) && file.contains("\nwanted = \"no\""), "{file}");
    sandbox.write("no.toml", file);
    assert_says(&sandbox, "no.toml --set response.direction=raise-score", TO_YES);
}

#[test]
fn the_folder_keeps_what_was_resolved() {
    let sandbox = with_debts();
    for (out, key) in [("a", "reacting=positives"), ("b", "wanted=no")] {
        sandbox.exits(0, &format!("run t.toml --set response.{key} --out {out}"));
        let saved = sandbox.read(&format!("{out}/experiment.toml"));
        assert!(saved.contains("direction = \"lower-score\""), "{saved}");
    }
    assert_says(&sandbox, "b/experiment.toml --set response.wanted=yes", TO_YES);
    sandbox.exits(0, "run t.toml --set sweep.response.reacting=['everyone','positives'] --out c");
    assert_says(&sandbox, "c/experiment.toml", DEFAULTERS);

    std::fs::remove_file(sandbox.path("t.csv")).unwrap();
    for out in ["a", "c"] {
        std::fs::remove_file(sandbox.path(&format!("{out}/report.html"))).unwrap();
        sandbox.exits(0, &format!("report {out}"));
        let page = sandbox.read(&format!("{out}/report.html"));
        assert!(page.replace("<code>", "`").replace("</code>", "`").contains(DEFAULTERS));
    }
}

#[test]
fn regressions_and_users_who_cannot_move_are_put_into_words() {
    let sandbox = with_debts();
    assert_says(&sandbox, "t.toml --set response.sensitivity=0", "Nothing moves");
    assert_says(&sandbox, "t.toml --set problem.drop=debt", "Nothing can move");
    assert!(sandbox.exits(0, "init t.csv --set problem.drop=debt").0.contains("Nothing can move"));

    let problem = "source = 't.csv', label = 'debt', loss = 'squared'";
    sandbox.write(
        "r.toml",
        format!("iterations = 1\nresponse.movable = 'region'\nproblem = {{ {problem} }}"),
    );
    assert_says(
        &sandbox,
        "r.toml --set response.direction=lower-score",
        "lower the predicted `debt`",
    );
    sandbox
        .refuses("run r.toml --set response.wanted=3", &["response.wanted", "response.direction"]);
}

#[test]
fn an_unknown_label_or_a_contradiction_is_refused() {
    let sandbox = with_debts();
    sandbox.refuses("run t.toml --set response.wanted=maybe", &["response.wanted", "`yes`, `no`"]);
    let both = "--set response.wanted=no --set response.direction";
    sandbox.refuses(&format!("run t.toml {both}=raise-score"), &["`no`", "response.direction"]);
    assert_says(&sandbox, &format!("t.toml {both}=lower-score"), TO_NO);
}
