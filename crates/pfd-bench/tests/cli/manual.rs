//! The manual's examples run. Each page gets a folder with the files of `docs/examples`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::Sandbox;

fn docs() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs")
}

fn pages() -> Vec<(PathBuf, String)> {
    let paths = fs::read_dir(docs()).unwrap().map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.extension().is_some_and(|end| end == "md"))
        .map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
        .collect()
}

/// Each fenced block's language and text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

#[test]
fn every_command_prints_what_is_shown_and_every_experiment_file_is_valid() {
    let binaries = Path::new(env!("CARGO_BIN_EXE_pfd-bench")).parent().unwrap().to_owned();
    let search_path = env::join_paths(
        [binaries].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap())),
    )
    .unwrap();
    let mut ran = 0;
    for (path, page) in pages() {
        let sandbox = Sandbox::new();
        for example in fs::read_dir(docs().join("examples")).unwrap().map(Result::unwrap) {
            fs::copy(example.path(), sandbox.path("").join(example.file_name())).unwrap();
        }
        let mut printed = String::new();
        for (language, text) in blocks(&page) {
            let script = match language {
                "sh" if text.starts_with("pfd-bench") => text,
                "toml" => {
                    sandbox.write("block.toml", text);
                    "pfd-bench run block.toml --set iterations=10"
                }
                "text" => {
                    assert_eq!(printed, text, "{}", path.display());
                    continue;
                }
                _ => continue,
            };
            let output = Command::new("sh")
                .args(["-ec", script])
                .env("PATH", &search_path)
                .current_dir(sandbox.path(""))
                .output()
                .unwrap();
            assert!(
                output.status.success(),
                "{}:\n{text}\n{}",
                path.display(),
                String::from_utf8_lossy(&output.stderr)
            );
            printed = String::from_utf8(output.stdout).unwrap();
            ran += 1;
        }
    }
    assert!(ran >= 10);
}

#[test]
fn every_key_is_in_the_manual() {
    let manual: String = pages().into_iter().map(|(_, page)| page).collect();
    for section in ["", "problem.", "response.", "network.", "algorithm."] {
        let message = Sandbox::new().exits(2, &format!("run coin --set {section}unheard_of=1")).1;
        for key in message.split("Allowed here: ").nth(1).unwrap().trim().split(", ") {
            assert!(
                [format!("`{key}`"), format!("[{key}]")].iter().any(|form| manual.contains(form)),
                "{section}{key}"
            );
        }
    }
}
