//! `pfd-bench sensitivity`.

use pfd_core::random::{Key, normal};
use serde_json::{Value, json};

use crate::{Sandbox, assert_near};

#[test]
fn a_log_becomes_a_line_for_an_experiment_file() {
    let sandbox = Sandbox::new();
    let north = "1,north,0,1\n2,north,1,1.5\n3,north,2,2\n";
    let south = "1,south,1,9.1\n2,south,2,6.9\n3,south,3,4.9\n4,south,4,3.1\n";
    sandbox.write("log.csv", format!("day,agent,theta,z\n{north}{south}"));

    let found = sandbox.json("sensitivity log.csv");
    assert_near(&found["sensitivity"], 1.25, 1e-12);
    assert!(found["interval"][0].as_f64() < Some(1.25));
    assert!(found["interval"][1].as_f64() > Some(1.25));
    assert_eq!(found["agents"][1]["agent"], "south");
    assert_eq!(found["agents"][1]["rows"], 4);
    assert_near(&found["agents"][1]["slope"], -2.0, 1e-12);

    let (text, _) = sandbox.exits(0, "sensitivity log.csv");
    assert!(
        text.contains("`day`") && text.ends_with("\nsensitivity = { north = 0.5, south = 2.0 }\n"),
        "{text}"
    );
}

#[test]
fn an_accent_is_the_same_however_it_is_encoded() {
    let sandbox = Sandbox::new();
    sandbox.write("log.csv", "agent,theta,z\ncaf\u{e9},0,1\ncafe\u{301},1,3\ncaf\u{e9},2,5\n");
    assert_near(&sandbox.json("sensitivity log.csv")["sensitivity"], 2.0, 1e-12);
}

#[test]
fn useless_logs_are_refused_with_the_reason() {
    let sandbox = Sandbox::new();
    sandbox.write("still.csv", "agent,theta,z\na,1,2\na,1,3\na,1,4\n");
    sandbox.refuses("sensitivity still.csv", &["still.csv", "θ never changes"]);
    sandbox.write("typo.csv", "agent,theta,z\na,1,2\na,2,x\n");
    sandbox.refuses("sensitivity typo.csv", &["line 3, column 3", "`x`"]);
    sandbox.refuses("sensitivity absent.csv", &["absent.csv"]);
}

/// Ten features whose deviations go from 0.1 to about 14,000.
const FEATURES: usize = 10;

fn deviation(k: usize) -> f64 {
    0.1 * 3.73_f64.powi(k as i32)
}

fn listed(of: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..FEATURES).map(of)).join(",")
}

/// A lender's table, in which feature k has the mean 5·`deviation(k)` and just that deviation.
fn lender() -> Sandbox {
    let sandbox = Sandbox::new();
    let row = |t: usize| {
        let side = |k: usize| [-1.0, 1.0][(t & (k + 1)).count_ones() as usize % 2];
        let cells = listed(|k| (deviation(k) * (5.0 + side(k))).to_string());
        format!("{cells},{},{}\n", ["east", "north", "west"][t % 3], ["no", "yes"][t / 16 % 2])
    };
    let rows: String = (0..96).map(row).collect();
    sandbox.write("table.csv", format!("{},region,repaid\n{rows}", listed(|k| format!("x{k}"))));
    let keys = "source = 'table.csv'\nlabel = 'repaid'\ntest_share = 0\ndrop = ['region']";
    sandbox.write("lender.toml", format!("[problem]\n{keys}\n[network]\nagents = 2\n"));
    sandbox
}

/// How a log spells θ and the features.
#[derive(Clone, Copy)]
enum Columns {
    Named,
    NumberedTheta,
    Numbered,
}

/// Two agents' users, who show feature k moved by `moved(k, θₖ, repaid)` deviations.
fn log(columns: Columns, moved: impl Fn(usize, f64, bool) -> f64) -> String {
    let stream = &mut Key::new(1, 0).stream(0);
    let mut text = match columns {
        Columns::Named => listed(|k| format!("coefficient_x{k}")) + ",intercept,",
        _ => listed(|k| format!("theta_{k}")) + ",theta_10,",
    };
    let stem = if let Columns::Numbered = columns { "z_" } else { "x" };
    text += &(listed(|k| format!("{stem}{k}")) + ",agent,repaid\n");
    for t in 0..400 {
        let theta = Vec::from_iter((0..=FEATURES).map(|_| 3.0 * normal(stream)));
        let repaid = t % 4 < 2;
        let z =
            (0..FEATURES).map(|k| f64::from(repaid) + normal(stream) + moved(k, theta[k], repaid));
        let z = Vec::from_iter(z);
        let weight = |k: usize| {
            if let Columns::Named = columns { theta[k] / deviation(k) } else { theta[k] }
        };
        let shown = |k: usize| {
            if let Columns::Numbered = columns { z[k] } else { deviation(k) * (5.0 + z[k]) }
        };
        let (weights, cells) =
            (listed(|k| weight(k).to_string()), listed(|k| shown(k).to_string()));
        let label = if repaid { "Yes" } else { "No" };
        text += &format!("{weights},{},{cells},{},{label}\n", theta[FEATURES], t % 2);
    }
    text
}

const READ: &str = "sensitivity log.csv --experiment lender.toml";

/// Under these `options`, the `log` gives a narrow interval around 0.1.
#[track_caller]
fn assert_a_tenth(sandbox: &Sandbox, log: String, options: &str) -> Value {
    sandbox.write("log.csv", log);
    let found = sandbox.json(&format!("{READ} {options}"));
    let [low, high] = [0, 1].map(|end| found["interval"][end].as_f64().unwrap());
    assert!(low < 0.1 && 0.1 < high && high - low < 0.07, "{found}");
    assert!(
        found["model"] == "isotropic" && found["agents"][0]["slope"].as_f64() > Some(0.0),
        "{found}"
    );
    found
}

#[test]
fn an_experiment_gives_a_log_its_units_and_its_intercept() {
    let (sandbox, everyone) = (lender(), |_, theta: f64, _| 0.1 * theta);
    let named = assert_a_tenth(&sandbox, log(Columns::Named, everyone), "");
    assert_eq!(named["ignored_columns"], json!([]));
    let numbered = assert_a_tenth(&sandbox, log(Columns::NumberedTheta, everyone), "");
    let standardised = log(Columns::Numbered, everyone);
    let as_seen = assert_a_tenth(&sandbox, standardised, "--set problem.standardize=false");
    for same in [numbered, as_seen] {
        assert_near(&same["sensitivity"], named["sensitivity"].as_f64().unwrap(), 1e-9);
    }
    sandbox.refuses(READ, &["`z_0`", "problem.standardize"]);
}

#[test]
fn an_experiment_says_who_moves_what_and_which_way() {
    let sandbox = lender();
    let three = log(Columns::Named, |k, theta, _| 0.1 * theta * f64::from([0, 4, 9].contains(&k)));
    assert_a_tenth(&sandbox, three, r#"--set response.movable=["x9","x0","x4"]"#);
    sandbox.write("log.csv", log(Columns::Named, |k, theta, _| theta * f64::from(k < 3)));
    let notes = sandbox.json(READ)["notes"].to_string();
    assert!(notes.contains("do not move as the experiment says"), "{notes}");

    let negatives = log(Columns::Named, |_, theta, repaid| 0.1 * theta * f64::from(!repaid));
    let found = assert_a_tenth(&sandbox, negatives, "--set response.reacting=negatives");
    assert_eq!(found["agents"][0]["rows"], 100);

    assert_a_tenth(
        &sandbox,
        log(Columns::Named, |_, theta, _| -0.1 * theta),
        "--set response.wanted=no",
    );
    assert!(sandbox.exits(0, READ).0.contains("users move against the experiment's `direction`"));

    let hindered = log(Columns::Named, |k, theta, _| match k {
        0 => 0.1 * theta / 0.25,
        1 => (0.1 * theta).max(0.0),
        2 => (0.1 * theta).min(0.0),
        3 => 0.0,
        _ => 0.1 * theta,
    });
    let keys = ["cost={x0=0.25}", "only_up=x1", "only_down=x2", "limits={x3=[25,26]}"];
    let found = assert_a_tenth(
        &sandbox,
        hindered,
        &keys.map(|key| format!("--set response.{key}")).join(" "),
    );
    assert!(found["notes"][1].as_str().unwrap().ends_with("short: `x3`."), "{found}");
}

#[test]
fn the_shares_of_categories_move_with_the_differences_of_their_coefficients() {
    // The shares go from thirds to (1/2, 1/6, 1/3), which is a tenth of (5/3, −5/3, 0).
    let (even, uneven) = ("4,4,4".to_owned(), format!("{},{},7", 7.0 + 5.0 / 3.0, 7.0 - 5.0 / 3.0));
    let before =
        ["east", "north", "west", "East", "north", "west"].map(|own| format!("a,{even},{own}\n"));
    let after = ["east", "east", "east", "north", "west", "west", "NA"]
        .map(|own| format!("a,{uneven},{own}\n"));
    let header =
        "agent,coefficient_region=east,coefficient_region=north,coefficient_region=west,region";
    let (sandbox, text) = (lender(), format!("{header}\n{}{}", before.concat(), after.concat()));
    sandbox.write("log.csv", &text);
    let command = format!("{READ} --set problem.drop=[] --set response.movable=region");
    let found = sandbox.json(&command);
    assert_near(&found["agents"][0]["slope"], 0.1, 1e-12);
    assert_eq!(found["notes"][1], "Rows left out for a missing cell: 1.");

    sandbox.write("log.csv", text.replace("East", "south"));
    sandbox.refuses(&command, &["line 5", "`south`", "categories"]);
}

#[test]
fn a_log_or_an_experiment_that_cannot_show_the_sensitivity_is_refused() {
    let (sandbox, still) = (lender(), |_, _, _| 0.0);
    for (columns, [name, instead], options, words) in [
        (Columns::Named, ["coefficient_x4,", "other,"], "", "`coefficient_x4`"),
        (Columns::Named, [",x4,", ",other,"], "", "column `x4`"),
        (Columns::Named, ["repaid", "x4"], "", "`x4` and `x4` clash"),
        (Columns::Named, ["repaid", "other"], "--set response.reacting=positives", "`repaid`"),
        (Columns::Named, ["Yes", "paid"], "--set response.reacting=positives", "`paid`"),
        (Columns::Named, ["1,Yes", "1,No"], "--set response.reacting=positives", "agent `1`"),
        (Columns::NumberedTheta, ["theta_4,", "other,"], "", "`theta_0` to `theta_9`"),
    ] {
        sandbox.write("log.csv", log(columns, still).replace(name, instead));
        sandbox.refuses(&format!("{READ} {options}"), &[words]);
    }
    sandbox.write("log.csv", log(Columns::Named, still));
    for assignment in [
        "response.kind=threshold",
        "response.along=probability",
        "response.limits=observed",
        "response.movable=[]",
        "response.inertia=0.5",
        "response.exposure=everyone",
        "model.hidden=[2]",
    ] {
        sandbox.refuses(
            &format!("{READ} --set {assignment}"),
            &[assignment.split('=').next().unwrap()],
        );
    }
    sandbox.refuses(&format!("{READ} --set sweep.problem.standardize=[true,false]"), &["`sweep`"]);
    sandbox.json(&format!("{READ} --set sweep.response.sensitivity=[0,1]"));
    sandbox.refuses("sensitivity log.csv --experiment gaussian", &["problem.kind"]);
}
