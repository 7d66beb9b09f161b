//! A plan that several ranks carry out together.

use std::collections::BTreeMap;
use std::path::{self, PathBuf};
use std::time::Duration;
use std::{fmt, panic, thread};

use pfd_algo::mixer::{Owners, Share};
use pfd_analysis::Depth;

use super::all_ranks::AllRanks;
use super::assignment::Assignment;
use super::division::Division;
use super::leader::Leader;
use super::{Cluster, agree, agree_on_simd, broadcast, divided_tables, gather, require_same};
use crate::folder::Folder;
use crate::partial_results::{PartialResults, Position};
use crate::plan::unless_all_failed;
use crate::runner::Execution;
use crate::tuning::Searches;
use crate::{Control, Error, Experiment, Plan, Results};

/// How often ranks that work apart tell each other whether they are done or have failed.
const HEARTBEAT: Duration = Duration::from_millis(20);

pub(super) const NOT_THE_SAME: &str = "its experiment is not that of rank 0; give every rank the \
    same settings, the same data and the same version of pfd";

/// One rank's copy of a [`Plan`]. Its results are those of one process, bit for bit.
///
/// With at least as many runs as ranks, the runs are shared out. With fewer, each network is
/// partitioned if its method allows. Every rank must make the same calls, and all fail together.
pub struct SpreadPlan<'a> {
    plan: Plan,
    cluster: &'a dyn Cluster,
    leader: Leader<'a>,
    /// Rank 0's threads.
    threads: usize,
    /// For each case with a partitioned run, the rank of each agent.
    owners: BTreeMap<usize, Owners>,
}

impl<'a> SpreadPlan<'a> {
    /// Lowers this process's SIMD level to that of all ranks, and checks that they have this experiment.
    /// Rank 0 analyses it for all.
    pub fn new(experiment: &Experiment, cluster: &'a dyn Cluster) -> Result<Self, Error> {
        agree_on_simd(cluster)?;
        let located = |error| experiment.located(error);
        let mut leader = Leader::new(cluster);
        let mut plan = divided_tables::plan(experiment, &mut leader)?;
        check_same(&plan, cluster)?;
        let analyse = |plan: &mut Plan| plan.analyse(Depth::BeforeRun, &Control::default());
        let analysed = leader.alone(&mut plan, analyse).unwrap_or(Ok(()));
        agree(cluster, analysed.map_err(located))?;
        let (analyses, threads) =
            broadcast(cluster, &(plan.analyses.clone(), rayon::current_num_threads()))?;
        plan.analyses = analyses;
        let (ranks, mut owners) = (cluster.rank_and_size().1, BTreeMap::new());
        for job in Assignment::new(&plan, ranks, threads).partitioned {
            owners.entry(job.position.0).or_insert_with(|| job.recorder.case.owners(ranks));
        }
        Ok(Self { plan, cluster, leader, threads, owners })
    }

    /// The whole plan.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// For each rank, the most agents that it holds in any run.
    pub fn agents_per_rank(&self) -> Vec<usize> {
        self.assignment().agents_per_rank()
    }

    /// The most links that run between ranks in any run.
    pub fn cut_links(&self) -> usize {
        let cut = |(&case, owners): (&usize, &Owners)| {
            owners.cut_links(&self.plan.cases[case].mixing.weights)
        };
        self.owners.iter().map(cut).max().unwrap_or(0)
    }

    /// Lets rank 0 take a folder with `claim`; see [`Plan::claim`]. The others join it there.
    pub fn claim(
        &mut self,
        claim: impl FnOnce(&Plan) -> Result<Folder, Error>,
    ) -> Result<Folder, Error> {
        let cluster = self.cluster;
        let claimed = agree(cluster, cluster.leads().then(|| claim(&self.plan)).transpose())?;
        // Absolute, since the ranks may have been started in different folders.
        let path = claimed.as_ref().and_then(|folder| path::absolute(folder.path()).ok());
        let path = broadcast(cluster, &path.unwrap_or_default().into_os_string())?;
        let held = self.leader.alone(&self.plan, |plan| {
            claimed.as_ref().map(|at| (at.fingerprint().to_owned(), plan.analyses_in(at)))
        });
        let fingerprint;
        (fingerprint, self.plan.analyses) =
            broadcast(cluster, &held.flatten().unwrap_or_default())?;
        let join = || Folder::join(&PathBuf::from(path), &fingerprint);
        agree(cluster, claimed.map_or_else(join, Ok))
    }

    /// [`Plan::run_in`] on all ranks. Only rank 0 saves the results and gets them.
    pub fn run_in(mut self, folder: &Folder, control: &Control) -> Result<Option<Results>, Error> {
        // From here on only rank 0 works for long without a word, so only the others may have to wait.
        self.cluster.expect_prompt_answers(self.cluster.leads());
        let outcome = self.run_all(folder, control);
        self.cluster.expect_prompt_answers(false);
        outcome
    }

    fn run_all(&mut self, folder: &Folder, control: &Control) -> Result<Option<Results>, Error> {
        let cluster = self.cluster;
        self.tune(folder, control)?;
        let whole = self.run_whole(folder, control)?;
        // Begun now, since they show the networks, which are about to be dropped.
        let results = cluster
            .leads()
            .then(|| self.plan.results(&self.plan.analyses, PartialResults::default()));

        let positions =
            Vec::from_iter(self.assignment().partitioned.iter().map(|job| job.position));
        let division = |(case, _): &Position| Division::new(cluster, self.owners[case].clone());
        let divisions = Vec::from_iter(positions.iter().map(division));
        let parts = positions.iter().zip(&divisions).map(|(&(case, algorithm), division)| {
            self.plan.cases[case].part(algorithm, division).map_err(Error::from)
        });
        let parts: Vec<_> = agree(cluster, parts.collect())?;
        self.drop_what_others_hold()?;

        let jobs = self.assignment().partitioned;
        let groups = Vec::from_iter(jobs.iter().zip(&divisions).zip(parts).map(
            |((job, division), part)| {
                AllRanks::new(
                    division,
                    &self.leader,
                    &self.plan,
                    part,
                    job.recorder.needs_all_decisions(),
                )
            },
        ));
        let (execution, mut all) = (Execution::new(control, Some(folder), 1), whole);
        cluster.expect_prompt_answers(true);
        for (job, group) in jobs.iter().zip(&groups) {
            all = all.merge(PartialResults::of_runs(job.position, job.run(&execution, group)?));
        }
        cluster.expect_prompt_answers(cluster.leads());

        let mut decisions = groups.iter().flat_map(AllRanks::last_decisions);
        let saved = results.map(|mut results| {
            all.sort_into(&mut results.cases);
            let results = unless_all_failed(results)?;
            folder.save_with(&results, &mut decisions).map(|()| results)
        });
        // The other ranks send theirs here, and rank 0 takes any that a failed write has left.
        decisions.for_each(drop);
        agree(cluster, saved.transpose())
    }

    fn assignment(&self) -> Assignment<'_> {
        Assignment::new(&self.plan, self.cluster.rank_and_size().1, self.threads)
    }

    /// Does this rank's own `work`, and stops `control` once any rank `should_stop`.
    fn apart<T: Send>(
        &self,
        control: &Control,
        should_stop: impl Fn() -> bool,
        work: impl FnOnce() -> T + Send,
    ) -> T {
        thread::scope(|scope| {
            let worker = scope.spawn(work);
            self.cluster.expect_prompt_answers(true);
            // Sleeping between exchanges leaves the core to the worker; waiting inside one would not.
            while self.cluster.any(!worker.is_finished()) {
                if self.cluster.any(should_stop()) {
                    control.stop();
                }
                thread::sleep(HEARTBEAT);
            }
            self.cluster.expect_prompt_answers(self.cluster.leads());
            worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
        })
    }

    /// Every rank follows every search, and runs its share of the trials. Rank 0 judges the steps found.
    fn tune(&mut self, folder: &Folder, control: &Control) -> Result<(), Error> {
        let (plan, cluster) = (&self.plan, self.cluster);
        let (rank, ranks) = cluster.rank_and_size();
        let found = Searches::new(plan, &plan.analyses).complete(control, |trials| {
            let own = Vec::from_iter(trials.iter().skip(rank).step_by(ranks).cloned());
            let own =
                self.apart(control, || control.is_stopped(), || plan.run_trials(&own, control));
            let each = agree(cluster, gather(cluster, &agree(cluster, own)?))?;
            let each = broadcast(cluster, &each)?;
            Ok((0..trials.len()).map(|at| each[at % ranks][at / ranks].clone()).collect())
        })?;
        if !found.is_empty() {
            let mut analyses = plan.analyses.clone();
            let adopt = || plan.adopt(&mut analyses, found, Some(folder), control);
            agree(cluster, cluster.leads().then(adopt).transpose())?;
            self.plan.analyses = broadcast(cluster, &analyses)?;
        }
        Ok(())
    }

    /// Runs the jobs that are this rank's alone. Rank 0 gets what all ranks have produced.
    fn run_whole(&self, folder: &Folder, control: &Control) -> Result<PartialResults, Error> {
        let (cluster, assignment) = (self.cluster, self.assignment());
        let rank = cluster.rank_and_size().0;
        let (jobs, predicted) =
            (&assignment.whole[rank], Vec::from_iter(assignment.reported_by(rank)));
        let execution = Execution::new(control, Some(folder), jobs.len());
        let partial =
            self.apart(control, || execution.should_stop(), || execution.perform(jobs, &predicted));
        let partial = agree(cluster, partial.ok_or_else(|| execution.into_error()))?;
        let (kept, sent) = if cluster.leads() {
            (partial, PartialResults::default())
        } else {
            (PartialResults::default(), partial)
        };
        Ok(agree(cluster, gather(cluster, &sent))?.into_iter().fold(kept, PartialResults::merge))
    }

    /// Rank 0 keeps all rows that it has of a table, since it measures the risk on them.
    fn drop_what_others_hold(&mut self) -> Result<(), Error> {
        if self.owners.is_empty() {
            return Ok(());
        }
        let (rank, ranks) = self.cluster.rank_and_size();
        // Also of the cases that are done, since cases share their networks and tables.
        let dropped = self.plan.cases.iter_mut().enumerate().try_for_each(|(position, case)| {
            let consecutive = Owners::consecutive(case.agents(), ranks);
            case.drop_network();
            match self.owners.get(&position).unwrap_or(&consecutive).share(rank) {
                Share::Consecutive(own) if rank > 0 => case.keep_data_of(own),
                _ => Ok(()),
            }
        });
        agree(self.cluster, dropped.map_err(Error::from))
    }
}

fn check_same(plan: &Plan, cluster: &dyn Cluster) -> Result<(), Error> {
    let own = (env!("CARGO_PKG_VERSION").to_owned(), plan.origin().series.clone());
    require_same(cluster, &own, NOT_THE_SAME)
}

impl fmt::Debug for SpreadPlan<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("SpreadPlan").field("plan", &self.plan).finish_non_exhaustive()
    }
}
