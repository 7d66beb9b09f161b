//! Networks from topologies, files and matrices, in `graph` and in experiments.

use serde_json::{Value, json};

use crate::{Sandbox, assert_near};

/// The spectral gap of each case.
fn gaps(sandbox: &Sandbox, experiment: &str) -> Vec<Value> {
    let analysis = sandbox.json(&format!("analyze {experiment}"));
    analysis["cases"].as_array().unwrap().iter().map(|case| case["spectral_gap"].clone()).collect()
}

fn with_network(sandbox: &Sandbox, keys: &str) {
    let problem = "[problem]\nkind = 'gaussian-mean'\nmean = 10\nvariance = 1";
    sandbox.write("own/net.toml", format!("iterations = 10\n{problem}\n[network]\n{keys}"));
}

#[test]
fn the_smallest_rings_and_torus() {
    let sandbox = Sandbox::new();
    let alone = sandbox.json("graph ring --agents 1");
    assert_eq!((&alone["edges"], &alone["least_eigenvalue"]), (&json!(0), &json!(1.0)));
    assert!(
        sandbox.exits(0, "graph ring --agents 2 --dot").0.contains("0 -- 1 [label=\"0.5\"]\n}")
    );

    let torus = sandbox.json("graph torus --agents 4");
    assert_eq!(torus["edges"], 4);
    assert_near(&torus["slem"], 1.0 / 3.0, 1e-12);
    assert_eq!(sandbox.exits(0, "graph torus --agents 4 --dot").0.matches("0.333333").count(), 4);
}

#[test]
fn a_ring_of_one_is_plain_gradient_descent() {
    let sandbox = Sandbox::new();
    with_network(
        &sandbox,
        "agents = 1\n[response]\nsensitivity = 0\n[[algorithm]]\nstep = 0.5\nbatch = 'full'",
    );
    let theta = &sandbox.json("run own/net.toml")["runs"][0]["theta"][0];
    assert_near(theta, 10.0 * (1.0 - 0.5_f64.powi(10)), 1e-12);
}

#[test]
fn weights_that_never_mix_are_described_but_not_run() {
    let sandbox = Sandbox::new();
    for rule in ["max-degree", "metropolis-hastings"] {
        let described = sandbox.json(&format!("graph ring --agents 4 --weights {rule}"));
        assert_eq!((&described["slem"], &described["mixes"]), (&json!(1.0), &json!(false)));
        for command in ["run", "analyze"] {
            sandbox.refuses(
                &format!("{command} gaussian --set network.agents=4 --set network.weights={rule}"),
                &["`network.weights`", "never mixes", "`metropolis`"],
            );
        }
    }
}

#[test]
fn edge_lists_keep_their_names_and_lose_their_repeats() {
    let sandbox = Sandbox::new();
    let dot = |edges: &str| {
        sandbox.write("edges.txt", edges);
        sandbox.exits(0, "graph edges.txt --dot").0
    };
    let links = |dot: String| -> Vec<String> {
        dot.lines().filter(|line| line.contains("--")).map(|line| line[4..10].into()).collect()
    };
    assert_eq!(links(dot("0 1\n1 0\n1 2\n1 1")), ["0 -- 1", "1 -- 2"]);
    assert_eq!(links(dot("2 0\n0 1")), ["0 -- 1", "0 -- 2"]);
    assert!(dot("a#1 b").contains("0 [label=\"a#1\"]"));
    assert!(dot(r#""say ""hi""",\N&lt;"#).contains(
        r#""say \"hi\""]
    1 [label="\\N&amp;lt;"]"#
    ));
}

#[test]
fn files_are_unicode_with_or_without_a_mark() {
    let sandbox = Sandbox::new();
    let text = "\u{feff}source,target\r\nBern,Zürich\r\n";
    for bytes in [text.into(), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()] {
        sandbox.write("edges.csv", bytes);
        assert_eq!(sandbox.json("graph edges.csv")["names"], json!(["Bern", "Zürich"]));
    }
    sandbox.write("edges.csv", b"Basel,Bern\nBern,Z\xfcrich");
    sandbox.refuses("graph edges.csv", &["edges.csv", "line 2", "UTF-8"]);
}

#[test]
fn an_unclear_or_directed_file_is_refused_naming_the_key() {
    let sandbox = Sandbox::new();
    sandbox.write("tree.txt", "0 1 2\n1 3\n2 4");
    sandbox.write("ring.csv", "1,1,0,0\n0,1,1,0\n0,0,1,1\n1,0,0,1");
    // Under `metropolis`, a path of n has the gap of a ring of 2n.
    let ring_gap = |n: f64| 2.0 / 3.0 * (1.0 - (std::f64::consts::TAU / n).cos());
    for (file, key, value, gap) in [
        ("tree.txt", "format", "adjacency-list", ring_gap(10.0)),
        ("ring.csv", "directed", "false", ring_gap(4.0)),
    ] {
        let (experiment, named) =
            (format!("gaussian --set network.file={file}"), format!("`network.{key}`"));
        sandbox.refuses(&format!("graph {file}"), &[&named, &format!("--{key}")]);
        sandbox.refuses(&format!("run {experiment}"), &[&named]);
        assert_near(
            &sandbox.json(&format!("graph {file} --{key} {value}"))["spectral_gap"],
            gap,
            1e-12,
        );
        assert_near(
            &gaps(&sandbox, &format!("{experiment} --set network.{key}={value}"))[0],
            gap,
            1e-12,
        );
    }
    let one_way = sandbox.json("graph ring.csv --directed");
    assert_near(&one_way["slem"], 0.5_f64.sqrt(), 1e-12);
    assert_eq!((&one_way["edges"], &one_way["stationary"]), (&json!(4), &json!(vec![0.25; 4])));
    let dot = sandbox.json("graph directed-ring --agents 3 --dot");
    let dot = dot["dot"].as_str().unwrap();
    assert!(dot.starts_with("digraph {") && dot.contains("2 -> 0 [label=\"0.5\"]"), "{dot}");
    sandbox
        .refuses("run gaussian --set network.format=gml", &["`network.format`", "`network.file`"]);
    sandbox.refuses("run gaussian --set network.directed=true", &["`network.directed`"]);
}

#[test]
fn a_network_past_the_memory_limit_is_refused_before_it_is_built() {
    let sandbox = Sandbox::new();
    // Neither is connected, which would be the complaint if it were built.
    sandbox.write("own/parts.txt", "a b\nc d\n".repeat(100_000));
    for keys in ["file = 'parts.txt'", "topology = 'erdos-renyi'\nagents = 900\nprobability = 0"] {
        with_network(&sandbox, keys);
        let output =
            sandbox.command("run own/net.toml").env("PFD_MEMORY_GIB", "0.01").output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains("PFD_MEMORY_GIB"), "{message}");
    }
}

#[test]
fn a_labelled_matrix_names_the_agents() {
    let sandbox = Sandbox::new();
    sandbox.write("w.csv", ",b,a\na,0.25,0.75\nb,0.75,0.25");
    for command in ["graph --weights w.csv", "graph path --weights w.csv"] {
        let described = sandbox.json(command);
        assert_eq!(described["names"], json!(["a", "b"]));
        assert_near(&described["least_eigenvalue"], 0.5, 1e-12);
    }
}

#[test]
fn a_network_in_parts_is_refused_naming_them() {
    let sandbox = Sandbox::new();
    sandbox.write("edges.txt", "a b\nc d");
    sandbox.refuses("graph edges.txt", &["{a, b}, {c, d}"]);
    sandbox.refuses(
        "run gaussian --set network.file=edges.txt",
        &["`network.file`", "{a, b}, {c, d}"],
    );
}

#[test]
fn an_override_replaces_the_network_but_a_file_may_not_state_two() {
    let sandbox = Sandbox::new();
    sandbox.write("own/star.txt", "hub a\nhub b\nhub c");
    assert_near(&gaps(&sandbox, "gaussian --set network.file=own/star.txt")[0], 0.25, 1e-12);

    with_network(&sandbox, "file = 'star.txt'");
    assert_near(&gaps(&sandbox, "own/net.toml")[0], 0.25, 1e-12);
    assert_near(&gaps(&sandbox, "own/net.toml --set network.topology=complete")[0], 1.0, 1e-12);

    with_network(&sandbox, "topology = 'small-world'\ndegree = 6");
    assert_near(&gaps(&sandbox, "own/net.toml --set network.topology=star")[0], 0.04, 1e-12);

    with_network(&sandbox, "file = 'star.txt'\ntopology = 'ring'");
    sandbox.refuses("run own/net.toml", &["line 7", "`network.file`", "`network.topology`"]);
}

#[test]
fn own_weights_define_the_network_or_must_fit_it() {
    let sandbox = Sandbox::new();
    sandbox.write("own/w.csv", "0.75,0.25,0\n0.25,0.5,0.25\n0,0.25,0.75");
    assert_near(&sandbox.json("graph --weights own/w.csv")["slem"], 0.75, 1e-12);
    for keys in [
        "weights = 'w.csv'",
        "weights = 'w.csv'\ntopology = 'path'",
        "weights = [[0.75, '1/4', 0], [0.25, 0.5, 0.25], [0, 0.25, 0.75]]",
    ] {
        with_network(&sandbox, keys);
        assert_near(&gaps(&sandbox, "own/net.toml")[0], 0.25, 1e-12);
    }
    for (keys, words) in [
        ("weights = 'w.csv'\ntopology = 'star'", "row 2"),
        ("weights = 'w.csv'\ntopology = 'ring'\nagents = 4", "3 rows"),
        ("weights = [[0.5, 0.4], [0.4, 0.5]]", "row 1 of the weight matrix sums to 0.9"),
        ("weights = [[1, 0], [0, 1]]", "{0}, {1}"),
        ("weights = 'metropolos'", "`metropolos` is neither a weight rule nor a file"),
        ("weights = 'metropolos'", "lazy-metropolis, best-constant, fastest"),
        ("weights = 'missing.csv'", "missing.csv: cannot read"),
    ] {
        with_network(&sandbox, keys);
        sandbox.refuses("run own/net.toml", &["line 7", "`network.weights`", words]);
    }
}

#[test]
fn random_graphs_are_connected_and_follow_the_seed() {
    let sandbox = Sandbox::new();
    let gap = |seed| {
        sandbox.json(&format!("graph erdos-renyi --probability 0.1 --seed {seed}"))["spectral_gap"]
            .clone()
    };
    assert!(gap(1).as_f64().unwrap() > 0.0 && gap(1) != gap(2));
    with_network(&sandbox, "topology = 'erdos-renyi'\nprobability = 0.1\n[sweep]\nseed = [1, 2]");
    assert_eq!(gaps(&sandbox, "own/net.toml"), [gap(1), gap(2)]);

    sandbox.refuses("run own/net.toml --set network.probability=0", &["`network.probability`"]);
    assert_eq!(sandbox.json("graph small-world --agents 5 --degree 4")["edges"], 10);
}

#[test]
fn a_parameter_must_apply_to_one_of_the_topologies() {
    let sandbox = Sandbox::new();
    with_network(&sandbox, "degree = 24\n[sweep]\nnetwork.topology = ['star', 'random-regular']");
    let swept = gaps(&sandbox, "own/net.toml");
    assert_near(&swept[0], 0.04, 1e-12);
    assert_near(&swept[1], 1.0, 1e-12);

    sandbox.refuses("run gaussian --set network.degree=4", &["`network.degree`", "small-world"]);
    sandbox.refuses("graph ring --degree 4", &["--degree"]);
    sandbox.refuses("run gaussian --set network.topology=hypercube", &["`network.agents`", "32"]);
    sandbox.refuses("run gaussian --set network.agents=6e6", &["`network.agents`", "5000000"]);
}
