//! Criterion benchmarks of the kernels, of mixing and of the solver.

mod workloads;

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use pfd_algo::mixer::Mixer;
use pfd_core::kernel::{PaddedMut, Query};
use pfd_core::random::Key;
use pfd_core::{Bounds, Rows, solve};
use pfd_graph::Topology;
use workloads::{AGENTS, Result, Workload, mixer, spam_problem};

fn main() -> Result<()> {
    let mut criterion = Criterion::default().configure_from_args();

    for workload in Workload::all()? {
        let (problem, batch) = workload.sampling();
        let theta = Rows::from_fn(AGENTS, problem.dimension(), |_, _| 0.1);
        let (mut out, mut scratch, mut key) =
            (theta.zeros_like(), Default::default(), Key::new(0, 0));
        let mut group = criterion.benchmark_group(workload.name());
        group.throughput(Throughput::Elements(AGENTS as u64)).bench_function(
            "gradients",
            |bencher| {
                bencher.iter(|| {
                    key = key.child(0);
                    let query = Query::all(&theta, &theta, batch, key);
                    problem.fused_gradients(&query, &mut scratch, black_box(out.padded_mut()))
                });
            },
        );
        let steps = 1000 * workload.steps();
        group
            .throughput(Throughput::Elements(steps))
            .bench_function("dsgd-gd", |bencher| bencher.iter(|| workload.run(1000)));
    }

    for (topology, agents, dimension) in
        [(Topology::Ring, 25, 1), (Topology::Ring, 25, 48), (Topology::Torus, 10_000, 48)]
    {
        let (mut mixer, values) = (mixer(topology, agents)?, Rows::zeros(agents, dimension));
        let mut out = values.clone();
        criterion.bench_function(&format!("mix/{topology}-{agents}-d{dimension}"), |bencher| {
            bencher.iter(|| mixer.mix(&values, 0.1, black_box(&mut out)));
        });
    }

    let problem = spam_problem()?;
    criterion.bench_function("stable-point/spam", |bencher| {
        bencher.iter(|| solve::stable_point(&problem, Bounds::NONE))
    });
    criterion.final_summary();
    Ok(())
}
