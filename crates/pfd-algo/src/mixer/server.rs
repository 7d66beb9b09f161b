//! Averaging through a server (after McMahan and others, 2017, who weigh agents by their rows).

use pfd_core::Rows;
use pfd_core::kernel::LANES;
use pfd_core::random::index;
use pfd_core::simd::dispatch;
use pfd_core::vector::{add_scaled, scaled};

use super::Mixer;
use crate::blocks::{combine, in_blocks, in_ranges};
use crate::{Error, Round};

/// The agents in one partial sum. It is fixed, so that neither threads nor the width change the order of the sum.
const GROUP: usize = 256;

/// After every `local_steps` iterations, all agents get the mean over those who took part.
#[derive(Clone, Debug)]
pub struct Server {
    local_steps: u64,
    participants: usize,
    /// 1 for this round's participants, and 0 for the others.
    activity: Vec<f64>,
    /// The factors in a weighted mean, which average 1.
    weights: Option<Vec<f64>>,
    /// The round that `activity` is for.
    drawn: Option<u64>,
    averages: bool,
    /// The padded sum of each group of agents.
    sums: Vec<f64>,
    threads: usize,
}

impl Server {
    /// Each round, a share `participation` of the agents, and at least one, is drawn to take part.
    /// With 1 for `local_steps` and `participation`, this is centralized SGD.
    pub fn new(agents: usize, local_steps: u64, participation: f64) -> Result<Self, Error> {
        pfd_core::Error::check("local_steps", local_steps as f64, local_steps > 0, "at least 1")?;
        pfd_core::Error::check(
            "participation",
            participation,
            participation > 0.0 && participation <= 1.0,
            "above 0 and at most 1",
        )?;
        let participants = ((participation * agents as f64).round() as usize).max(1);
        Ok(Self {
            local_steps,
            participants,
            activity: vec![1.0; agents],
            weights: None,
            drawn: None,
            averages: false,
            sums: Vec::new(),
            threads: 1,
        })
    }

    /// All agents take part, and count in proportion to `weights`, such as their numbers of rows.
    pub fn weighted(weights: &[f64], local_steps: u64) -> Result<Self, Error> {
        for &weight in weights {
            pfd_core::Error::check("an agent's weight", weight, weight > 0.0, "above 0")?;
        }
        let factors = scaled(weights.len() as f64 / weights.iter().sum::<f64>(), weights);
        Ok(Self { weights: Some(factors), ..Self::new(weights.len(), local_steps, 1.0)? })
    }

    /// Fills `sums`. Threads share out the groups, and the columns too, since a few agents may have long rows.
    fn sum_groups(&mut self, values: &Rows) {
        let (stride, factors) = (values.stride(), self.weights.as_ref().unwrap_or(&self.activity));
        let (line, values) = (stride.min(LANES), values.padded());
        self.sums.clear();
        self.sums.resize(factors.len().div_ceil(GROUP) * stride, 0.0);
        let (lines, sums) = (self.sums.len() / line, [(&mut self.sums[..], line)]);
        in_ranges(lines, sums, self.threads, values.len(), |lines, [mut rest]| {
            let (mut group, mut column) =
                (lines.start * line / stride, lines.start * line % stride);
            while let Some(sums) = rest.split_off_mut(..rest.len().min(stride - column).max(1)) {
                let factors = factors[group * GROUP..].iter().take(GROUP);
                let rows = values[group * GROUP * stride..].chunks_exact(stride).zip(factors);
                dispatch(
                    #[inline(always)]
                    || match sums {
                        [sum] => *sum = rows.fold(0.0, |sum, (row, factor)| sum + factor * row[0]),
                        _ => {
                            for (row, &factor) in rows {
                                add_scaled(sums, factor, &row[column..]);
                            }
                        }
                    },
                );
                (group, column) = (group + 1, 0);
            }
        });
    }
}

impl Mixer for Server {
    fn agents(&self) -> usize {
        self.activity.len()
    }

    fn begin(&mut self, round: &Round) {
        self.threads = round.threads;
        self.averages = round.iteration.is_multiple_of(self.local_steps);
        let period = (round.iteration - 1) / self.local_steps;
        if self.participants < self.agents() && self.drawn.replace(period) != Some(period) {
            let (mut stream, mut places, agents) =
                (round.network_key.child(period).stream(0), self.participants, self.agents());
            for (agent, activity) in self.activity.iter_mut().enumerate() {
                let chosen = index(&mut stream, agents - agent) < places;
                (*activity, places) = (f64::from(chosen), places - usize::from(chosen));
            }
        }
    }

    fn activity(&self) -> Option<&[f64]> {
        (self.participants < self.agents()).then_some(&self.activity)
    }

    /// Each participant fetches the model and returns its own.
    fn messages(&self) -> u64 {
        2 * self.participants as u64 * u64::from(self.averages)
    }

    fn mix(&mut self, values: &Rows, step: f64, out: &mut Rows) {
        if !self.averages {
            return combine(out, values, self.threads, |direction, value| value - step * direction);
        }
        self.sum_groups(values);
        let stride = values.stride();
        let Some((mean, others)) = self.sums.split_at_mut_checked(stride) else { return };
        others.chunks_exact(stride).for_each(|sums| add_scaled(mean, 1.0, sums));
        mean.iter_mut().for_each(|sum| *sum /= self.participants as f64);
        let mean = &*mean;
        in_blocks([out], self.threads, 1, |_, [out]| {
            dispatch(
                #[inline(always)]
                || match *mean {
                    [mean] => out.iter_mut().for_each(|out| *out = mean - step * *out),
                    _ => {
                        for row in out.chunks_exact_mut(stride) {
                            for (out, mean) in row.iter_mut().zip(mean) {
                                *out = mean - step * *out;
                            }
                        }
                    }
                },
            );
        });
    }
}
