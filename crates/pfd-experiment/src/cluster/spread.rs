//! A plan that several ranks carry out together.

use std::path::{self, PathBuf};
use std::time::Duration;
use std::{fmt, panic, thread};

use pfd_algo::mixer::share;
use pfd_analysis::Depth;

use super::all_ranks::AllRanks;
use super::assignment::Assignment;
use super::{Cluster, agree, broadcast, gather, require_same};
use crate::folder::Folder;
use crate::partial_results::PartialResults;
use crate::plan::unless_all_failed;
use crate::runner::Execution;
use crate::tuning::Searches;
use crate::{Control, Error, Experiment, Plan, Results};

/// How often ranks that work apart tell each other whether they are done or have failed.
const HEARTBEAT: Duration = Duration::from_millis(20);

/// One rank's copy of a [`Plan`]. Its results are those of one process, bit for bit.
///
/// With at least as many runs as ranks, the runs are shared out. With fewer, each network is
/// partitioned if its method allows. Every rank must make the same calls, and all fail together.
pub struct SpreadPlan<'a> {
    plan: Plan,
    cluster: &'a dyn Cluster,
    /// Rank 0's threads.
    threads: usize,
}

impl<'a> SpreadPlan<'a> {
    /// Checks that all ranks have this experiment. Rank 0 analyses it for all.
    pub fn new(experiment: &Experiment, cluster: &'a dyn Cluster) -> Result<Self, Error> {
        let located = |error| experiment.located(error);
        let built = Plan::unanalysed(experiment, experiment.shared());
        let built = built.and_then(|plan| plan.check_simulated(true).map(|()| plan));
        let mut plan = agree(cluster, built.map_err(located))?;
        check_same(&plan, cluster)?;
        let analysed = if cluster.leads() {
            plan.analyse(Depth::BeforeRun, &Control::default())
        } else {
            Ok(())
        };
        agree(cluster, analysed.map_err(located))?;
        let (analyses, threads) =
            broadcast(cluster, &(plan.analyses.clone(), rayon::current_num_threads()))?;
        plan.analyses = analyses;
        Ok(Self { plan, cluster, threads })
    }

    /// The whole plan.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// For each rank, the most agents that it holds in any run.
    pub fn agents_per_rank(&self) -> Vec<usize> {
        self.assignment().agents_per_rank()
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
        let held =
            claimed.as_ref().map(|at| (at.fingerprint().to_owned(), self.plan.analyses_in(at)));
        let fingerprint;
        (fingerprint, self.plan.analyses) = broadcast(cluster, &held.unwrap_or_default())?;
        let join = || Folder::join(&PathBuf::from(path), &fingerprint);
        agree(cluster, claimed.map_or_else(join, Ok))
    }

    /// [`Plan::run_in`] on all ranks. Only rank 0 saves the results and gets them.
    pub fn run_in(mut self, folder: &Folder, control: &Control) -> Result<Option<Results>, Error> {
        self.tune(folder, control)?;
        let whole = self.run_whole(folder, control)?;
        self.drop_others_rows()?;
        let partial = whole.merge(self.run_partitioned(folder, control)?);
        let save = || {
            let results = unless_all_failed(self.plan.results(&self.plan.analyses, partial))?;
            folder.save(&results).map(|()| results)
        };
        agree(self.cluster, self.cluster.leads().then(save).transpose())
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
            // Sleeping between exchanges leaves the core to the worker; waiting inside one would not.
            while self.cluster.any(!worker.is_finished()) {
                if self.cluster.any(should_stop()) {
                    control.stop();
                }
                thread::sleep(HEARTBEAT);
            }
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

    /// Rank 0 keeps whole tables, since it measures the risk on all rows.
    fn drop_others_rows(&mut self) -> Result<(), Error> {
        if self.assignment().partitioned.is_empty() {
            return Ok(());
        }
        let (rank, ranks) = self.cluster.rank_and_size();
        let dropped = self
            .plan
            .cases
            .iter_mut()
            .filter(|_| rank > 0)
            .try_for_each(|case| case.keep_data_of(share(case.agents(), rank, ranks)));
        agree(self.cluster, dropped.map_err(Error::from))
    }

    fn run_partitioned(&self, folder: &Folder, control: &Control) -> Result<PartialResults, Error> {
        let execution = Execution::new(control, Some(folder), 1);
        self.assignment().partitioned.iter().try_fold(PartialResults::default(), |partial, job| {
            let case = job.recorder.case;
            let group = AllRanks::new(self.cluster, case.agents(), case.problem.dimension());
            Ok(partial.merge(PartialResults::of_runs(job.position, job.run(&execution, &group)?)))
        })
    }
}

fn check_same(plan: &Plan, cluster: &dyn Cluster) -> Result<(), Error> {
    let own = (env!("CARGO_PKG_VERSION").to_owned(), plan.origin().series.clone());
    let complaint = "its experiment is not that of rank 0; give every rank the same settings, \
                     the same data and the same version of pfd";
    require_same(cluster, &own, complaint)
}

impl fmt::Debug for SpreadPlan<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("SpreadPlan").field("plan", &self.plan).finish_non_exhaustive()
    }
}
