//! One run on several threads, or in several parts, is the run on one, bit for bit.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread;

use pfd_algo::deployment::Hidden;
use pfd_algo::gradient::{Exact, Sampled};
use pfd_algo::mixer::{
    Changing, Communicator, Directed, Faults, Fixed, Halo, Mixer, Outage, Owners, Server,
};
use pfd_algo::update::{Choco, ExactDiffusion, GradientTracking, PushDiging, PushSum, StepThenMix};
use pfd_algo::{Compressor, Costs, Learner, Optimizer, Simulation, Step};
use pfd_core::random::{Key, normal};
use pfd_core::{
    Activation, GaussianMean, GaussianPopulation, Link, Model, NeuralNetwork, Problem, Rows,
    Sensitivities,
};
use pfd_datasets::{
    Dataset, Examples, Preparation, Response, Shards, Strategic, Table, TableProblem,
};
use pfd_graph::{Network, Rule, Topology, Weights};

fn problems(agents: usize) -> [Box<dyn Problem>; 3] {
    let (sensitivities, mut stream) =
        (Sensitivities::spread(0.5, 0.6, agents).unwrap(), Key::new(0, 0).stream(0));
    let gaussian = |dimension| {
        Box::new(GaussianMean::new(
            GaussianPopulation::new(&[1.0], &sensitivities, 2.0, dimension).unwrap(),
        ))
    };
    let x = Rows::from_fn(3 * agents, 11, |_, _| normal(&mut stream));
    let examples = Examples::new(x, (0..3 * agents).map(|row| (row % 2) as f64).collect()).unwrap();
    let data = Dataset {
        train: Shards::new(examples.clone(), &vec![3; agents]).unwrap(),
        test: examples,
        intercept: false,
    };
    [
        gaussian(1),
        gaussian(3),
        Box::new(
            Strategic::new(data, Link::Logistic, 0.01, &Response::new(sensitivities.clone()))
                .unwrap(),
        ),
    ]
}

fn simulation<'a>(
    problem: &'a dyn Problem,
    mixer: impl Mixer + 'a,
    method: usize,
) -> Simulation<'a> {
    let learner =
        Learner::new(Sampled::new(problem, 1 + method).unwrap(), mixer, Step::Constant(0.05));
    let learner = match method {
        0 => learner,
        1 => learner.update(GradientTracking),
        2 => learner.update(ExactDiffusion),
        3 => learner.update(PushSum),
        _ => learner.update(PushDiging),
    };
    Simulation::new(learner.build().unwrap())
}

fn outcome(mut simulation: Simulation, iterations: u64) -> (Vec<f64>, Costs) {
    simulation.advance_to(iterations).unwrap();
    assert!(!simulation.diverged());
    (simulation.decisions().iter().flatten().copied().collect(), simulation.costs())
}

#[test]
fn threads_change_no_bit() {
    let weights =
        Weights::new(&Network::new(Topology::Grid, 199 * 201).unwrap(), Rule::Metropolis).unwrap();
    for problem in problems(weights.agents()) {
        for method in 0..3 {
            let [one, three, eight] = [1, 3, 8].map(|threads| {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                pool.install(|| {
                    outcome(simulation(&*problem, Fixed::new(&weights), method).parallel(), 5)
                })
            });
            assert!(one == three && one == eight);
        }
    }
}

/// The outcomes of a learner on one thread, on three and on eight, which must be the same.
fn assert_alike<'a>(name: &str, learner: impl Fn() -> Learner<'a> + Sync) -> Vec<f64> {
    let [one, three, eight] = [1, 3, 8].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| outcome(Simulation::new(learner().build().unwrap()).parallel(), 4))
    });
    assert!(one == three && one == eight, "{name}");
    one.0
}

#[test]
fn threads_change_no_bit_of_servers_changing_graphs_full_batches_or_optimizers() {
    for (agents, dimension) in [(33_001, 1), (4201, 3), (7, 9001)] {
        let sensitivities = Sensitivities::spread(0.5, 0.6, agents).unwrap();
        let population = GaussianPopulation::new(&[1.0], &sensitivities, 2.0, dimension).unwrap();
        let (problem, step) = (&GaussianMean::new(population), Step::Constant(0.05));
        let over =
            |mixer: Box<dyn Mixer>| Learner::new(Sampled::new(problem, 1).unwrap(), mixer, step);
        let weigh = |network| Weights::new(&network, Rule::default()).unwrap();
        let [ring, star] =
            [Topology::Ring, Topology::Star].map(|it| weigh(Network::new(it, agents).unwrap()));
        let hops = [1, 3].map(|hop| {
            let arcs = (0..agents).map(|i| (i, (i + hop) % agents)).chain([(0, 5)]);
            weigh(Network::from_directed_edges(agents, arcs).unwrap())
        });
        let shares = hops.each_ref().map(Weights::shares);
        let outages = vec![Outage { agents: vec![0, 5], iterations: 2..=3, asleep: true }];
        let faults = || Faults { link_failure: 0.3, sleep: 0.1, outages: outages.clone() };
        let changing = || over(Changing::sequence(&[&ring, &star], faults()).unwrap().into());
        let pushing = || over(Directed::pushing(&shares.each_ref(), faults()).unwrap().into());

        assert_alike("momentum", || changing().optimizer(Optimizer::Momentum(0.5)));
        assert_alike("adam", || changing().optimizer(Optimizer::ADAM));
        assert_alike("gossip", || over(Changing::gossip(&ring, faults()).unwrap().into()));
        assert_alike("directed", || {
            over(Directed::averaging(&hops.each_ref(), faults()).unwrap().into())
        });
        assert_alike("push-sum", || pushing().update(PushSum));
        assert_alike("push-diging", || pushing().update(PushDiging));
        assert_alike("federated", || {
            over(Server::new(agents, 2, 0.5).unwrap().into()).update(StepThenMix)
        });
        for q in
            [Compressor::TopK(dimension.div_ceil(3)), Compressor::RandomK(1), Compressor::Qsgd(4)]
        {
            let choco = Choco::new(q, 0.1, dimension).unwrap();
            assert_alike("choco", || over(Fixed::new(&ring).into()).update(choco));
        }

        // With exact gradients, a server's θ ← θ − γ((1 − ε_avg)θ − 1) from 0.
        let server = || Server::new(agents, 1, 1.0).unwrap();
        let ends = assert_alike("full", || {
            Learner::new(Exact(problem), server(), step).update(StepThenMix)
        });
        let expected = 2.0 * (1.0 - 0.975f64.powi(4));
        assert!(ends.iter().all(|theta| (theta - expected).abs() < 1e-12));
    }
}

/// Threads that stand in for processes.
struct Channels {
    part: usize,
    to: Vec<Sender<Vec<f64>>>,
    from: Vec<Receiver<Vec<f64>>>,
}

impl Channels {
    fn connect(parts: usize) -> Vec<Self> {
        let mut all: Vec<Self> =
            (0..parts).map(|part| Self { part, to: vec![], from: vec![] }).collect();
        for (from, to) in (0..parts).flat_map(|from| (0..parts).map(move |to| (from, to))) {
            let (sender, receiver) = channel();
            all[from].to.push(sender);
            all[to].from.push(receiver);
        }
        all
    }
}

impl Communicator for Channels {
    fn rank_and_size(&self) -> (usize, usize) {
        (self.part, self.to.len())
    }

    fn swap(&self, halos: &mut [Halo]) {
        halos.iter().for_each(|halo| self.to[halo.peer].send(halo.outgoing.clone()).unwrap());
        halos
            .iter_mut()
            .for_each(|halo| halo.incoming.copy_from_slice(&self.from[halo.peer].recv().unwrap()));
    }

    fn any(&self, here: bool) -> bool {
        self.to.iter().for_each(|to| to.send(vec![f64::from(here)]).unwrap());
        self.from.iter().map(|from| from.recv().unwrap()[0]).sum::<f64>() > 0.0
    }
}

fn in_parts(
    parts: usize,
    run: impl Fn(&Channels) -> (Vec<f64>, Costs) + Sync,
) -> (Vec<f64>, Costs) {
    let (run, mut whole) = (&run, (Vec::new(), Costs::default()));
    thread::scope(|scope| {
        let threads: Vec<_> = Channels::connect(parts)
            .into_iter()
            .map(|communicator| scope.spawn(move || run(&communicator)))
            .collect();
        for (decisions, costs) in threads.into_iter().map(|thread| thread.join().unwrap()) {
            whole.0.extend(decisions);
            whole.1 += costs;
        }
    });
    whole
}

#[test]
fn parts_change_no_bit_down_to_one_agent_each() {
    let outages = vec![Outage { agents: vec![0, 5], iterations: 3..=6, asleep: true }];
    for (topology, agents) in [(Topology::Ring, 7), (Topology::Star, 7), (Topology::Torus, 144)] {
        let weights =
            Weights::new(&Network::new(topology, agents).unwrap(), Rule::Metropolis).unwrap();
        let faulty = Changing::sequence(
            &[&weights],
            Faults { link_failure: 0.3, sleep: 0.1, outages: outages.clone() },
        )
        .unwrap();
        for problem in problems(agents) {
            for (method, parts) in [(0, 1), (0, 2), (1, 3), (2, 4), (0, 7)] {
                let steady = in_parts(parts, |communicator| {
                    outcome(
                        simulation(&*problem, Fixed::remote(&weights, communicator), method),
                        10,
                    )
                });
                assert!(steady == outcome(simulation(&*problem, Fixed::new(&weights), method), 10));
                let changing = in_parts(parts, |communicator| {
                    outcome(simulation(&*problem, faulty.remote(communicator).unwrap(), method), 10)
                });
                assert!(changing == outcome(simulation(&*problem, faulty.clone(), method), 10));
            }
        }
    }
}

/// One process takes a step on a ring in one pass, and parts in two.
#[test]
fn parts_change_no_bit_on_sparse_rows() {
    let line = |row: usize| format!("{} {}:1 {}:0.5\n", row % 2, 1 + row % 7, 203 - row);
    let table =
        Table::read(String::from_iter((0..190).map(line)).as_bytes(), &Default::default()).unwrap();
    let ring = Weights::new(&Network::new(Topology::Ring, 11).unwrap(), Rule::Metropolis).unwrap();
    for standardize in [false, true] {
        let data = table
            .prepare(&Preparation { agents: 11, standardize, ..Preparation::default() })
            .unwrap();
        assert!(data.test.is_sparse());
        let response = Response::new(Sensitivities::spread(0.5, 0.6, 11).unwrap());
        let problem = &Strategic::new(data, Link::Logistic, 0.01, &response).unwrap();
        let apart = in_parts(3, |communicator| {
            outcome(simulation(problem, Fixed::remote(&ring, communicator), 0), 10)
        });
        assert!(apart == outcome(simulation(problem, Fixed::new(&ring), 0), 10));
    }
}

#[test]
fn parts_of_a_directed_network_change_no_bit() {
    let weigh = |network: Network| Weights::new(&network, Rule::default()).unwrap();
    let arcs = (0..9).map(|i| (i, (i + 1) % 9)).chain([(0, 4), (0, 7), (6, 2), (5, 4)]);
    let chords = vec![weigh(Network::from_directed_edges(9, arcs).unwrap())];
    let one_peer = Vec::from_iter(Topology::OnePeer.rounds(9).unwrap().into_iter().map(weigh));
    let outages = vec![Outage { agents: vec![0, 5], iterations: 3..=6, asleep: false }];
    let faults = Faults { link_failure: 0.3, sleep: 0.1, outages };
    for (graphs, faults) in
        [(&chords, &faults), (&one_peer, &faults), (&one_peer, &Faults::default())]
    {
        let shares = Vec::from_iter(graphs.iter().map(Weights::shares));
        for problem in problems(9) {
            for (method, parts) in [(0, 2), (3, 3), (4, 4), (3, 9), (0, 9)] {
                let (steady, changing) = match method {
                    0 => (
                        graphs[0].clone(),
                        Directed::averaging(&Vec::from_iter(graphs), faults.clone()),
                    ),
                    _ => (
                        shares[0].transposed(),
                        Directed::pushing(&Vec::from_iter(&shares), faults.clone()),
                    ),
                };
                let changing = changing.unwrap();
                let apart = in_parts(parts, |communicator| {
                    outcome(simulation(&*problem, Fixed::remote(&steady, communicator), method), 10)
                });
                assert!(apart == outcome(simulation(&*problem, Fixed::new(&steady), method), 10));
                let apart = in_parts(parts, |communicator| {
                    outcome(simulation(&*problem, changing.remote(communicator), method), 10)
                });
                assert!(apart == outcome(simulation(&*problem, changing.clone(), method), 10));
            }
        }
    }
}

/// A mixer that keeps W to itself, so that no kernel can mix for it.
struct Opaque(Fixed);

impl Mixer for Opaque {
    fn agents(&self) -> usize {
        self.0.agents()
    }

    fn messages(&self) -> u64 {
        self.0.messages()
    }

    fn mix(&mut self, values: &Rows, step: f64, out: &mut Rows) {
        self.0.mix(values, step, out);
    }
}

#[test]
fn a_descent_in_one_pass_has_the_bits_and_the_end_of_one_in_two() {
    let (agents, mut stream) = (11, Key::new(0, 0).stream(0));
    let ring = Network::new(Topology::Ring, agents).unwrap();
    let ring = Fixed::new(&Weights::new(&ring, Rule::Metropolis).unwrap());
    assert!(ring.ring().is_some());
    let response = Response::new(Sensitivities::spread(0.5, 0.6, agents).unwrap());
    for (d, link) in
        [(2, Link::Logistic), (30, Link::Squared), (57, Link::SmoothHinge), (200, Link::Logistic)]
    {
        let x = Rows::from_fn(3 * agents, d, |_, _| normal(&mut stream));
        let test = Examples::new(x, (0..3 * agents).map(|row| (row % 2) as f64).collect()).unwrap();
        let train = Shards::new(test.clone(), &vec![3; agents]).unwrap();
        let problem =
            Strategic::new(Dataset { train, test, intercept: true }, link, 0.1, &response).unwrap();
        // The penalty alone makes the larger step diverge.
        for (batch, step) in [1, 5, 37].into_iter().flat_map(|batch| [(batch, 1e-3), (batch, 25.0)])
        {
            for is_hidden in [false, true] {
                let mixers: [Box<dyn Mixer>; 2] =
                    [ring.clone().into(), Opaque(ring.clone()).into()];
                let [one, two] = mixers.map(|mixer| {
                    let learner = Learner::new(
                        Sampled::new(&problem, batch).unwrap(),
                        mixer,
                        Step::Constant(step),
                    );
                    let learner = if is_hidden { learner.deployment(Hidden) } else { learner };
                    let mut run = Simulation::new(learner.build().unwrap()).with_limit(1e12);
                    run.advance_to(100).unwrap();
                    assert_eq!(run.diverged(), step > 1.0);
                    (run.iteration(), run.costs(), run.save())
                });
                assert_eq!(one, two, "d = {d}, batch {batch}, step {step}");
            }
        }
    }
}

#[test]
fn hidden_layers_and_choco_have_the_same_bits_on_a_ring_that_they_cannot_see() {
    let (agents, mut stream) = (5, Key::new(0, 0).stream(0));
    let ring = Network::new(Topology::Ring, agents).unwrap();
    let ring = Fixed::new(&Weights::new(&ring, Rule::LazyMetropolis).unwrap());
    let response = Response::new(Sensitivities::spread(0.5, 0.6, agents).unwrap());
    let shapes = [(37, vec![21, 3], 0.1), (4, vec![9], 0.0), (1, vec![], 0.1), (11, vec![], 0.0)];
    for (features, hidden, l2) in shapes {
        let x = Rows::from_fn(3 * agents, features, |_, _| normal(&mut stream));
        let test = Examples::new(x, (0..3 * agents).map(|row| (row % 2) as f64).collect()).unwrap();
        let train = Shards::new(test.clone(), &vec![3; agents]).unwrap();
        for intercept in [false, true].into_iter().filter(|&has| features > usize::from(has)) {
            let (features, hidden) = (features - usize::from(intercept), hidden.clone());
            let network = NeuralNetwork {
                features,
                hidden,
                activation: Activation::Tanh,
                outputs: 1,
                intercept,
            };
            let start = network.start(&mut stream).unwrap();
            let data = Dataset { train: train.clone(), test: test.clone(), intercept };
            let problem =
                TableProblem::new(data, network, Link::Squared, l2, response.clone()).unwrap();
            for (batch, step, is_choco) in
                [(1, 0.01, false), (8, 0.01, false), (8, 1e3, false), (3, 0.01, true)]
            {
                let mixers: [Box<dyn Mixer>; 2] =
                    [ring.clone().into(), Opaque(ring.clone()).into()];
                let [one, two] = mixers.map(|mixer| {
                    let gradients = Sampled::new(&problem, batch).unwrap();
                    let mut learner =
                        Learner::new(gradients, mixer, Step::Constant(step)).start(&start);
                    if is_choco {
                        learner =
                            learner.update(Choco::new(Compressor::Sign, 0.3, start.len()).unwrap());
                    }
                    let mut run = Simulation::new(learner.build().unwrap()).with_limit(1e12);
                    run.advance_to(30).unwrap();
                    assert_eq!(run.diverged(), step > 1.0);
                    (run.iteration(), run.costs(), run.save())
                });
                assert_eq!(one, two, "{features} features, batch {batch}, step {step}");
            }
        }
    }
}

#[test]
fn owners_cut_few_links_and_keep_their_shares() {
    // A ring of 60 whose neighbours are 23 numbers apart. Arcs of it cut one link each.
    let links = || (0..60).map(|agent| (agent, (agent + 23) % 60));
    for network in [Network::from_edges(60, links()), Network::from_directed_edges(60, links())] {
        let weights = Weights::new(&network.unwrap(), Rule::default()).unwrap();
        for parts in [2, 3, 7] {
            let (found, plain) =
                (Owners::cutting_few_links(&weights, parts), Owners::consecutive(60, parts));
            assert_eq!(found.cut_links(&weights), parts);
            assert!((0..parts).all(|part| found.share(part).len() == plain.share(part).len()));
        }
    }
    // Nothing cuts fewer links of a complete graph.
    let complete =
        Weights::new(&Network::new(Topology::Complete, 9).unwrap(), Rule::default()).unwrap();
    let owners = Owners::cutting_few_links(&complete, 3);
    assert!((0..9).all(|agent| owners.of(agent) == agent / 3) && owners.cut_links(&complete) == 27);
}
