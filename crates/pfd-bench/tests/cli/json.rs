//! `--json`.

use pfd_experiment::folder::FORMAT;

use crate::Sandbox;

#[test]
fn documents_state_their_format() {
    let sandbox = Sandbox::new();
    sandbox.write("log.csv", "agent,theta,z\na,0,1\na,1,1.5\na,2,2\n");
    for line in [
        "analyze coin",
        "completions bash",
        "data spambase",
        "graph ring",
        "graph ring --dot",
        "init coin",
        "run coin --set iterations=1 --out out",
        "report out",
        "sensitivity log.csv",
    ] {
        assert_eq!(sandbox.json(line)["format"], FORMAT, "{line}");
    }
}
