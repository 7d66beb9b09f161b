//! What is saved opens whole and continues, also what earlier releases saved.

use std::fs;
use std::path::{Path, PathBuf};

use pfd_experiment::{Control, Error, Experiment, OwnRun, Results, Step, Warning};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

fn run_in(experiment: &Experiment, path: &Path) -> Result<Results, Error> {
    let plan = experiment.plan()?;
    plan.run_in(&plan.claim(path)?, &Control::default())
}

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored").join(name)
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path() {
            path if path.is_dir() => copy(&path, &to.join(entry.file_name())),
            path => drop(fs::copy(path, to.join(entry.file_name())).unwrap()),
        }
    }
}

fn copy_of(name: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    copy(&stored(name), folder.path());
    folder
}

fn experiment(file: &str, changes: &[&str]) -> Experiment {
    let mut experiment = Experiment::open(stored(file)).unwrap();
    changes.iter().for_each(|change| experiment.set(change).unwrap());
    experiment
}

/// Changes the first line of every checkpoint in a folder, and signs it again.
fn edit_checkpoints(folder: &Path, edit: impl Fn(&mut serde_json::Value)) {
    for entry in fs::read_dir(folder.join("checkpoints")).unwrap().map(Result::unwrap) {
        let bytes = fs::read(entry.path()).unwrap();
        let line = bytes.iter().position(|&byte| byte == b'\n').unwrap();
        let mut header = serde_json::from_slice(&bytes[..line]).unwrap();
        edit(&mut header);
        let content = [header.to_string().as_bytes(), &bytes[line..bytes.len() - 32]].concat();
        fs::write(entry.path(), [&content[..], &Sha256::digest(&content)].concat()).unwrap();
    }
}

/// Continues a folder, and holds it against the same experiment run at once. A mark in the stored
/// records shows that they were not computed again.
fn assert_continues(experiment: &Experiment, folder: &Path, stored_runs: usize) {
    const MARK: f64 = 12345.0;
    edit_checkpoints(folder, |header| {
        header["checkpoint"]["records"][0]["metrics"]["deployments"] = MARK.into();
    });
    let continued = run_in(experiment, folder).unwrap();
    assert_eq!(Results::load(folder).unwrap(), continued);
    let at_once = experiment.plan().unwrap().run(&Control::default()).unwrap();
    let [continued, at_once] = [continued, at_once]
        .map(|results| Vec::from_iter(results.cases.into_iter().flat_map(|case| case.runs)));
    let marked = |run: &&pfd_experiment::Run| run.records[0].metrics.values().any(|&v| v == MARK);
    assert_eq!(continued.iter().filter(marked).count(), stored_runs);
    for (continued, at_once) in continued.iter().zip(&at_once) {
        assert_eq!(continued.records.len(), at_once.records.len());
        // It was saved on one processor, and another may round differently.
        assert!(pfd_core::vector::squared_distance(&continued.theta, &at_once.theta) < 1e-22);
    }
}

/// Each experiment of format 1 that is stored, and its runs.
const FORMAT_1: [(&str, usize); 4] =
    [("table", 1), ("sweep", 8), ("automatic", 2), ("best-constant", 1)];

#[test]
fn results_load_as_they_were_saved() {
    let (mut experiment, folder) =
        (Experiment::preset("gaussian").unwrap(), TempDir::new().unwrap());
    for setting in [
        "iterations=1500",
        "repeats=2",
        "algorithm.name==1+1",
        "sweep.problem.dimension=[1,3]",
        "sweep.algorithm.step=['auto',5]",
    ] {
        experiment.set(setting).unwrap();
    }
    let saved = run_in(&experiment, folder.path()).unwrap();
    assert_eq!(Results::load(folder.path()).unwrap(), saved);
    assert!(
        fs::read_to_string(folder.path().join("trajectories.csv")).unwrap().contains(",'=1+1,")
    );
}

#[test]
fn folders_of_format_1_load_continue_and_gain_repeats() {
    for (name, runs) in FORMAT_1 {
        let loaded = Results::load(&stored(&format!("format-1/{name}"))).unwrap();
        assert_eq!(loaded.cases.iter().map(|case| case.runs.len()).sum::<usize>(), runs);
        assert_eq!(loaded.cases[0].runs[0].iterations, 12);
        for change in ["iterations=40", "repeats=3"] {
            let folder = copy_of(&format!("format-1/{name}"));
            let experiment = experiment(&format!("format-1/{name}.toml"), &[change]);
            assert_continues(&experiment, folder.path(), runs);
        }
    }
    let experiment = experiment("format-1/gaussian/experiment.toml", &["iterations=20"]);
    assert_continues(&experiment, copy_of("format-1/gaussian").path(), 1);
}

#[test]
fn an_interrupted_folder_of_format_1_resumes() {
    for (name, runs) in &FORMAT_1[..3] {
        let folder = copy_of(&format!("format-1/{name}"));
        for file in ["experiment.toml", "summary.json"] {
            fs::remove_file(folder.path().join(file)).unwrap();
        }
        let experiment = experiment(&format!("format-1/{name}.toml"), &["iterations=40"]);
        assert_continues(&experiment, folder.path(), *runs);
    }
}

#[test]
fn a_folder_of_format_1_is_left_alone_by_another_experiment() {
    for (change, words) in [("seed=1", "`seed` is 0 there"), ("iterations=5", "12 iterations")] {
        let folder = copy_of("format-1/table");
        let refused = run_in(&experiment("format-1/table.toml", &[change]), folder.path());
        assert!(refused.unwrap_err().to_string().contains(words));
        let manifest = |folder: &Path| fs::read(folder.join("pfd.json")).unwrap();
        assert_eq!(manifest(folder.path()), manifest(&stored("format-1/table")));
    }
}

/// Other last bits in the weights gave format 1 another hash altogether.
#[test]
fn solved_weights_from_another_processor_resume_but_other_data_does_not() {
    let from_elsewhere = || {
        let (folder, hash) = (copy_of("format-1/best-constant"), "0".repeat(64));
        let path = folder.path().join("pfd.json");
        let mut manifest: serde_json::Value =
            serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        manifest["fingerprint"] = hash.clone().into();
        fs::write(path, manifest.to_string()).unwrap();
        let owner = format!("{hash}/case0-algorithm0-repeat0");
        edit_checkpoints(folder.path(), |header| header["owner"] = owner.clone().into());
        folder
    };
    let file = "format-1/best-constant.toml";
    assert_continues(&experiment(file, &["iterations=40"]), from_elsewhere().path(), 1);

    let other = TempDir::new().unwrap();
    let table = fs::read_to_string(stored("format-1/loans.csv")).unwrap();
    fs::write(other.path().join("loans.csv"), table.replace("\n5", "\n6")).unwrap();
    let source = format!("problem.source={}", other.path().join("loans.csv").display());
    let refused = run_in(&experiment(file, &[&source]), from_elsewhere().path());
    assert!(matches!(refused, Err(Error::OtherExperiment { .. })));
}

#[test]
fn a_folder_keeps_the_automatic_step_that_it_began_with() {
    let (folder, step) = (copy_of("format-1/automatic"), Step::Decaying { a0: 3.0, a1: 70.0 });
    edit_checkpoints(folder.path(), |header| {
        header["checkpoint"]["step"] = serde_json::json!(step)
    });
    let longer = experiment("format-1/automatic.toml", &["iterations=40", "repeats=2"]);
    let results = run_in(&longer, folder.path()).unwrap();
    assert!(results.cases[0].runs.iter().all(|run| run.step == Some(step)));
    assert!(results.experiment.contains("a0 = 3.0, a1 = 70.0"));
}

#[test]
fn the_step_that_a_folder_began_with_gets_a_verdict_of_its_own() {
    let (mut experiment, folder) =
        (Experiment::preset("gaussian").unwrap(), TempDir::new().unwrap());
    ["algorithm.step=auto", "iterations=10"].iter().for_each(|key| experiment.set(key).unwrap());
    run_in(&experiment, folder.path()).unwrap();
    edit_checkpoints(folder.path(), |header| header["checkpoint"]["step"]["a1"] = 1e9.into());
    experiment.set("iterations=10000").unwrap();
    assert_eq!(experiment.plan().unwrap().analyses()[0].algorithms[0].warnings, []);
    let results = run_in(&experiment, folder.path()).unwrap();
    let verdict = &results.cases[0].analysis.algorithms[0];
    assert!(
        matches!(verdict.warnings[..], [Warning::TooShort { share_left: 0.99.. }]),
        "{verdict:?}"
    );
    assert!(verdict.step_is_automatic);
}

#[test]
fn a_stepwise_checkpoint_of_format_1_continues() {
    let advance = |run: &mut OwnRun, until: u64| {
        while run.iteration() < until {
            let agents = run.deployed().iter().enumerate();
            let samples = Vec::from_iter(agents.map(|(i, theta)| i as f64 + theta[0] / 2.0));
            run.observe(samples.iter().map(|&z| [[z]])).unwrap();
        }
        run.decisions().mean()[0]
    };
    for name in ["stepwise", "stepwise-best-constant"] {
        let world = |changes| experiment(&format!("format-1/{name}.toml"), changes).own_world();
        let saved = fs::read(stored(&format!("format-1/{name}.bin"))).unwrap();
        let (mut continued, mut at_once) = (world(&[]).unwrap(), world(&[]).unwrap());
        let run = &mut continued.runs_mut()[0];
        run.restore(&saved).unwrap();
        assert_eq!(run.iteration(), 7);
        assert!((advance(run, 20) - advance(&mut at_once.runs_mut()[0], 20)).abs() < 1e-12);
        assert!(world(&["seed=1"]).unwrap().runs_mut()[0].restore(&saved).is_err());
    }
}

/// Stored checkpoints are found by these hashes, so no release may change them.
#[test]
fn identities_stay_what_they_were() {
    let names = FORMAT_1.map(|(name, _)| {
        experiment(&format!("format-1/{name}.toml"), &[]).plan().unwrap().folder_name()
    });
    assert_eq!(
        names,
        ["table-c8a41adc", "sweep-8b7d04e2", "automatic-7bf0b6d0", "best-constant-5c5fb775"]
    );
}

/// Its column has the values 1, 2 and 10, and its outage is of the agent in position 1.
#[test]
fn an_outage_of_format_1_stays_with_its_agent() {
    let (file, folder) = ("format-1/sites.toml", copy_of("format-1/sites"));
    let refused = run_in(&experiment(file, &["iterations=40"]), folder.path());
    assert!(refused.unwrap_err().to_string().contains("`network.outages`"));
    let by_name = ["iterations=40", "network.outages=[{agents=[2],from=5}]"];
    assert_continues(&experiment(file, &by_name), folder.path(), 1);
}
