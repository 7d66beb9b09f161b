//! Bad input ends with status 2, and with a message that names the key and what is allowed.

use crate::Sandbox;

#[test]
fn an_unknown_key_gets_its_line_and_the_nearest_known_key() {
    let sandbox = Sandbox::new();
    for (text, words) in [
        ("seed = 1\n[response]\nsensitivty = 1", ["line 3", "`response.sensitivity`"]),
        ("[[algorithm]]\n[[algorithm]]\nkind = 'dsgd'\nbacth = 2", ["line 4", "`algorithm.batch`"]),
        ("[network]\niterations = 5", ["line 2", "above the first"]),
        ("[problem]\nagents = 5", ["line 2", "`network.agents`"]),
        (
            "\u{feff}seed = 1\r\n[sweep]\r\n'response.sprad' = [0]\r\n",
            ["line 3", "`response.spread`"],
        ),
        ("zzzzzz = 1", ["line 1", "not a known key. Allowed here"]),
        ("seed = \n", ["line 1", "bad.toml"]),
    ] {
        sandbox.write("bad.toml", text);
        sandbox.refuses("run bad.toml", &words);
    }
}

#[test]
fn a_bad_value_is_named_with_what_is_allowed() {
    let sandbox = Sandbox::new();
    for (setting, allowed) in [
        ("iterations=0", "from 1"),
        ("iterations=1.5", "whole number"),
        ("response.sensitivity=nan", "at least 0"),
        ("response.sensitivity=[1,2] --set response.spread=0", "25 agents"),
        ("response.direction=lower-score", "tables"),
        ("network.topology=rng", "\"torus\""),
        ("algorithm.batch=0", "\"full\""),
        ("algorithm.step=-1", "a0"),
        ("problem.l2=1", "gaussian-mean"),
        ("problem.bounds=[1,0]", "lower below upper"),
        ("start=[1,2]", "coordinates"),
        ("sweep=3", "table"),
    ] {
        sandbox.refuses(
            &format!("run gaussian --set {setting}"),
            &[setting.split('=').next().unwrap(), allowed],
        );
    }
    sandbox.refuses("run gausian", &["gaussian"]);
    sandbox.refuses("run gaussian --set iterations", &["KEY=VALUE"]);
    sandbox.refuses("graph rng", &["torus"]);
    assert!(!sandbox.path("results").exists());
}

#[test]
fn an_empty_experiment_file_is_refused() {
    let sandbox = Sandbox::new();
    for content in [&b""[..], b"\xff\xfe", b"\r\n# nothing yet\n"] {
        sandbox.write("empty.toml", content);
        sandbox.refuses("run empty.toml", &["empty.toml", "empty of keys"]);
    }
}

#[test]
fn an_experiment_file_from_powershell_is_read() {
    let sandbox = Sandbox::new();
    let text = "\u{feff}[problem]\r\nkind = 'biased-coin' # θ\r\n";
    sandbox.write("utf-8.toml", text);
    sandbox.write("utf-16.toml", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    let analysis = sandbox.json("analyze utf-16.toml");
    crate::assert_near(&analysis["cases"][0]["stable_point"][0], 0.2 / 0.9, 1e-12);
    assert_eq!(analysis, sandbox.json("analyze utf-8.toml"));
}
