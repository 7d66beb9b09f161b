//! What processes that divide a table ask of each other, and how that is written as numbers.

use std::ops::Range;

use crate::Question;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Topic {
    /// The features of the rows that `vector` lists.
    Rows,
    Ranges,
    /// Sampled gradients. `vector` has the batch and the key, and `shift` the deployed decisions.
    Samples,
    // The rest go on with `sums` over the rows of `agents`, moved along `shift` and scored by `theta`.
    Misfit,
    Gradient,
    Pull,
    Lever,
    Extremes,
    FourthPowers,
    /// A second moment times `vector`.
    Product,
    Matrix,
    Diagonal,
}

/// What a row counts for in a second moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Weighting {
    /// Its share of the mean.
    Share,
    /// That times ℓ″, for the Hessian.
    Curvature,
    /// The same for the Hessian of the performative risk, in which rows move twice as far.
    RiskCurvature,
    /// That times ℓ′², for the covariance of gradients.
    SquaredSlope,
}

impl Topic {
    const ALL: [Self; 12] = [
        Self::Rows,
        Self::Ranges,
        Self::Samples,
        Self::Misfit,
        Self::Gradient,
        Self::Pull,
        Self::Lever,
        Self::Extremes,
        Self::FourthPowers,
        Self::Product,
        Self::Matrix,
        Self::Diagonal,
    ];
}

impl Weighting {
    const ALL: [Self; 4] = [Self::Share, Self::Curvature, Self::RiskCurvature, Self::SquaredSlope];
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Request<'a> {
    /// The rows or the problem that it is about; see [`crate::Peers::next_subject`].
    pub subject: usize,
    pub topic: Topic,
    pub weighting: Weighting,
    pub agents: Range<usize>,
    pub theta: &'a [f64],
    pub shift: &'a [f64],
    pub vector: &'a [f64],
    /// What the rows before those of the process that is asked have come to.
    pub sums: &'a [f64],
}

impl<'a> Request<'a> {
    pub fn new(subject: usize, topic: Topic) -> Self {
        let (theta, shift, vector, sums) = Default::default();
        Self {
            subject,
            topic,
            weighting: Weighting::Share,
            agents: 0..0,
            theta,
            shift,
            vector,
            sums,
        }
    }

    /// For the process of this `rank`, whose answer has this `length`.
    pub fn question(&self, rank: usize, length: usize) -> Question {
        let Self { subject, topic, weighting, ref agents, theta, shift, vector, sums } = *self;
        let kind = [subject, topic as usize, weighting as usize];
        let sizes = [agents.start, agents.end, theta.len(), shift.len(), vector.len()];
        let head = Vec::from_iter(kind.into_iter().chain(sizes).map(|count| count as f64));
        let numbers = [&head[..], theta, shift, vector, sums].concat();
        Question { rank, numbers, answer: vec![0.0; length] }
    }

    /// From the numbers of a [question](Self::question).
    pub fn read(numbers: &'a [f64]) -> Option<Self> {
        let (head, rest) = numbers.split_first_chunk()?;
        let [subject, topic, weighting, start, end, theta, shift, vector] =
            head.map(|count| count as usize);
        let (theta, rest) = rest.split_at_checked(theta)?;
        let (shift, rest) = rest.split_at_checked(shift)?;
        let (vector, sums) = rest.split_at_checked(vector)?;
        let (&topic, &weighting) = Topic::ALL.get(topic).zip(Weighting::ALL.get(weighting))?;
        Some(Self { subject, topic, weighting, agents: start..end, theta, shift, vector, sums })
    }
}
