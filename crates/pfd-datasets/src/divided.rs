//! Training rows that are divided among processes, of which each holds those of consecutive agents.
//!
//! The first process works on the whole table by asking the others. Under the linear shift a sum over
//! rows goes from one process to the next, and each adds its own. Under any other model or response the first
//! borrows a few agents' rows at a time. Either way a sum has the very bits that one process gives.

use std::fmt::Debug;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use pfd_core::Rows;

use crate::request::{Request, Topic};
use crate::{Dataset, Shards};

/// The numbers that are fetched at a time, where all rows are looked at.
const FETCHED_CELLS: usize = 1 << 17;

/// The processes that divide a table.
pub trait Peers: Debug + Send + Sync {
    /// This process's number from 0, and the number of processes.
    fn rank_and_size(&self) -> (usize, usize);

    /// Which of so many `agents` a process holds. They rise with its `rank`.
    fn agents_of(&self, rank: usize, agents: usize) -> Range<usize>;

    /// The next of 0, 1, 2 and so on. All processes build the same parts in the same order, so this
    /// gives a part the same number in each.
    fn next_subject(&self) -> usize;

    /// Fills each question's answer with what [`crate::Pooled::answer`] or [`crate::Strategic::answer`] gives in its process.
    fn ask(&self, questions: Vec<Question>) -> Vec<Question>;
}

/// What one process wants to know of another's rows.
#[derive(Clone, Debug)]
pub struct Question {
    /// Who is asked.
    pub rank: usize,
    /// What is asked.
    pub numbers: Vec<f64>,
    /// The buffer for the answer, of exactly its length.
    pub answer: Vec<f64>,
}

/// What a process knows of the rows that it does not hold.
#[derive(Debug)]
pub(crate) struct Others {
    /// All agents' shards, without their features.
    pub outline: Shards,
    pub peers: Arc<dyn Peers>,
    /// The number by which questions name these rows.
    pub subject: usize,
    /// The rows that were borrowed last.
    pub borrowed: Mutex<Option<Arc<Dataset>>>,
}

impl PartialEq for Others {
    fn eq(&self, other: &Self) -> bool {
        self.outline == other.outline
    }
}

impl Others {
    pub fn rank(&self) -> usize {
        self.peers.rank_and_size().0
    }

    pub fn own_agents(&self) -> Range<usize> {
        self.peers.agents_of(self.rank(), self.outline.agents())
    }

    /// Each process that holds any of these `agents`, with those that it holds.
    pub fn holders(&self, agents: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
        (0..self.peers.rank_and_size().1).filter_map(move |rank| {
            let held = self.peers.agents_of(rank, self.outline.agents());
            let common = held.start.max(agents.start)..held.end.min(agents.end);
            (!common.is_empty()).then_some((rank, common))
        })
    }

    /// The answer of one process, which has this `length`.
    pub fn ask(&self, rank: usize, request: &Request, length: usize) -> Vec<f64> {
        self.peers.ask(vec![request.question(rank, length)]).swap_remove(0).answer
    }
}

impl Dataset {
    /// A copy of the training rows of an `agent` whom another process holds, and of as many of the next
    /// as go into one message. They are numbered as by [`Self::for_agents`]. `None` if this process holds it.
    pub(crate) fn borrow_rows_of(&self, agent: usize) -> Option<Arc<Self>> {
        let others = self.train.others().filter(|others| !others.own_agents().contains(&agent))?;
        let mut borrowed = others.borrowed.lock().unwrap_or_else(PoisonError::into_inner);
        borrowed.take_if(|last| last.train.of(agent).is_empty());
        let fetch = || {
            let (outline, width) = (&others.outline, self.train.examples().width());
            let fits =
                |&last: &usize| outline.rows_of(agent..last + 1).len() * width <= FETCHED_CELLS;
            let agents = agent..agent + 1 + (agent + 1..outline.agents()).take_while(fits).count();
            let features = self.train.fetch(&Vec::from_iter(outline.rows_of(agents.clone())));
            let (train, test) = (outline.filled(agents, features), self.test.only(0..0));
            Arc::new(Self { train, test, intercept: self.intercept })
        };
        Some(borrowed.get_or_insert_with(fetch).clone())
    }
}

impl Shards {
    /// Whether other processes hold some of its rows. Their shards are then empty here.
    pub fn is_divided(&self) -> bool {
        self.others().is_some()
    }

    /// The sizes, labels and weights of all shards, whoever holds them. It may lack the features.
    pub fn outline(&self) -> &Self {
        self.others().map_or(self, |others| &others.outline)
    }

    /// Tells `visit` the features of every row in order, whoever holds it.
    pub fn for_each_row(&self, mut visit: impl FnMut(&[f64])) {
        let (rows, width) = (self.outline().examples().labels().len(), self.examples().width());
        let batch = FETCHED_CELLS.div_ceil(width.max(1));
        if self.is_divided() {
            for first in (0..rows).step_by(batch) {
                let fetched = self.fetch(&Vec::from_iter(first..rows.min(first + batch)));
                fetched.iter().for_each(&mut visit);
            }
        } else {
            let features = &mut vec![0.0; width];
            for row in 0..rows {
                self.examples().write(row, features);
                visit(features);
            }
        }
    }

    /// A copy of the features of these `rows` of the [outline](Self::outline), which must rise.
    pub(crate) fn fetch(&self, rows: &[usize]) -> Rows {
        let Some(others) = self.others() else { return self.examples().gather(rows) };
        let (width, mut numbers) = (self.examples().width(), Vec::new());
        for (rank, agents) in others.holders(0..self.agents()) {
            let held = others.outline.rows_of(agents);
            let its = rows.iter().filter(|row| held.contains(row));
            let vector = &Vec::from_iter(its.map(|row| (row - held.start) as f64));
            let request = Request { vector, ..Request::new(others.subject, Topic::Rows) };
            if rank == others.rank() {
                numbers.extend(self.answer(&request));
            } else if !vector.is_empty() {
                numbers.extend(others.ask(rank, &request, vector.len() * width));
            }
        }
        Rows::from_fn(rows.len(), width, |row, k| numbers[row * width + k])
    }

    /// Each coordinate's least and greatest value in all rows.
    pub(crate) fn ranges(&self) -> Vec<[f64; 2]> {
        let mut ranges = self.examples().ranges();
        let Some(others) = self.others() else { return ranges };
        let request = Request::new(others.subject, Topic::Ranges);
        for (rank, _) in others.holders(others.own_agents().end..self.agents()) {
            let its = others.ask(rank, &request, 2 * ranges.len());
            for (range, &[least, most]) in ranges.iter_mut().zip(its.as_chunks().0) {
                *range = [range[0].min(least), range[1].max(most)];
            }
        }
        ranges
    }

    /// To a request for some of the rows that are held here, or for their ranges.
    pub(crate) fn answer(&self, request: &Request) -> Vec<f64> {
        if request.topic == Topic::Ranges {
            return self.examples().ranges().concat();
        }
        let rows = Vec::from_iter(request.vector.iter().map(|&row| row as usize));
        self.examples().gather(&rows).values().copied().collect()
    }
}
