//! What rank 0 does alone, while the other ranks answer its questions about their rows.

use std::borrow::Borrow;
use std::ops::Range;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{panic, thread};

use pfd_algo::mixer::{Halo, share};
use pfd_datasets::{Peers, Question};

use super::Cluster;
use crate::Plan;

/// Questions, and where to send them back with their answers.
type Inquiry = (Vec<Question>, Sender<Vec<Question>>);

/// Takes the questions of any thread to the one that may call the cluster.
#[derive(Debug)]
struct Relay {
    rank_and_size: (usize, usize),
    subjects: AtomicUsize,
    /// `None` except within [`Leader::alone`].
    inquiries: Mutex<Option<Sender<Inquiry>>>,
}

impl Relay {
    fn inquiries(&self) -> MutexGuard<'_, Option<Sender<Inquiry>>> {
        self.inquiries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Peers for Relay {
    fn rank_and_size(&self) -> (usize, usize) {
        self.rank_and_size
    }

    fn agents_of(&self, rank: usize, agents: usize) -> Range<usize> {
        share(agents, rank, self.rank_and_size.1)
    }

    fn next_subject(&self) -> usize {
        self.subjects.fetch_add(1, Relaxed)
    }

    fn ask(&self, questions: Vec<Question>) -> Vec<Question> {
        let (reply, answered) = mpsc::channel();
        let sent = self.inquiries().as_ref().and_then(|open| open.send((questions, reply)).ok());
        let answered = sent.and_then(|()| answered.recv().ok());
        answered.expect("only rank 0 reads the rows of other ranks, and only while they answer")
    }
}

/// Rank 0, as every rank sees it.
pub(super) struct Leader<'a> {
    pub cluster: &'a dyn Cluster,
    /// Whether a table is divided, so that it cannot analyse or measure without the other ranks.
    pub needs_others: bool,
    relay: Arc<Relay>,
}

impl<'a> Leader<'a> {
    pub fn new(cluster: &'a dyn Cluster) -> Self {
        let (subjects, inquiries) = Default::default();
        let relay = Relay { rank_and_size: cluster.rank_and_size(), subjects, inquiries };
        Self { cluster, needs_others: false, relay: relay.into() }
    }

    /// How a table reaches the other ranks.
    pub fn peers(&self) -> Arc<dyn Peers> {
        self.relay.clone()
    }

    /// On rank 0, what `work` makes of the `plan`, with all its rows. Every rank must call it.
    pub fn alone<P: Borrow<Plan> + Send, T: Send>(
        &self,
        plan: P,
        work: impl FnOnce(P) -> T + Send,
    ) -> Option<T> {
        if !self.needs_others {
            return self.cluster.leads().then(|| work(plan));
        } else if !self.cluster.leads() {
            self.answer(plan.borrow());
            return None;
        }
        let (relay, (open, inquiries)) = (&*self.relay, mpsc::channel());
        *relay.inquiries() = Some(open);
        thread::scope(|scope| {
            let worker = scope.spawn(|| {
                // The loop below must end even if the work panics.
                let outcome = panic::catch_unwind(panic::AssertUnwindSafe(|| work(plan)));
                *relay.inquiries() = None;
                outcome
            });
            for (questions, reply) in inquiries {
                _ = reply.send(self.ask(questions));
            }
            self.send((1..relay.rank_and_size.1).map(|rank| (rank, vec![0.0])));
            Some(worker.join().flatten().unwrap_or_else(|cause| panic::resume_unwind(cause)))
        })
    }

    /// Each question follows its length. The length 0 ends them.
    fn ask(&self, questions: Vec<Question>) -> Vec<Question> {
        self.send(questions.iter().map(|it| (it.rank, vec![it.numbers.len() as f64])));
        let mut halos = Vec::from_iter(questions.into_iter().map(|question| Halo {
            peer: question.rank,
            outgoing: question.numbers,
            incoming: question.answer,
        }));
        self.cluster.swap(&mut halos);
        let answered = |halo: Halo| Question {
            rank: halo.peer,
            numbers: halo.outgoing,
            answer: halo.incoming,
        };
        halos.into_iter().map(answered).collect()
    }

    /// Until rank 0 has no more questions.
    fn answer(&self, plan: &Plan) {
        while let length @ 1.. = self.receive(1)[0] as usize {
            let question = self.receive(length);
            let answer = plan.cases.iter().find_map(|case| case.answer(&question));
            self.send([(0, answer.expect("all ranks have built the same problems"))].into_iter());
        }
    }

    fn send(&self, each: impl Iterator<Item = (usize, Vec<f64>)>) {
        let halo = |(peer, outgoing)| Halo { peer, outgoing, incoming: Vec::new() };
        self.cluster.swap(&mut Vec::from_iter(each.map(halo)));
    }

    /// So many numbers from rank 0.
    fn receive(&self, length: usize) -> Vec<f64> {
        let mut halos = [Halo { peer: 0, outgoing: Vec::new(), incoming: vec![0.0; length] }];
        self.cluster.swap(&mut halos);
        let [Halo { incoming, .. }] = halos;
        incoming
    }
}
