//! The response that the keys make of a table's rows.

mod keys;
mod log;
mod movable;

use std::sync::Arc;

pub(crate) use keys::{Kind, ResponseKeys};
use pfd_core::{Analyzable, Model, Problem, Sensitivities};
use pfd_datasets::responses::{
    Along, Movable, Reactors, Resample, Retention, SelfFulfilling, SelfNegating, Shift, Threshold,
};
use pfd_datasets::{
    AnyTableProblem, Dataset, Direction, Reacting, Reaction, Resampled, Response, Target,
};
use sha2::{Digest, Sha256};

use super::{Prepared, TableSpec};
use crate::error::Error;

/// A response of any kind, with all that its keys come to on one table.
#[derive(Clone, Debug)]
pub(super) struct Responder {
    pub kind: Kind,
    /// The wanted class; `None` if there are many and nobody needs one.
    pub wanted: Option<usize>,
    pub base: f64,
    reactors: Reactors,
    along: Along,
    movable: Arc<[Movable]>,
    /// The probability of the wanted class from which a user is accepted.
    probability: f64,
    has_classes: bool,
}

/// Where a problem's exact expectations come from.
pub(super) enum Exactness {
    /// From the outcomes of its reaction.
    Outcomes,
    /// Likewise, but g jumps, so the analysis takes this stand-in.
    Jumps(AnyTableProblem),
    Pairs(Box<dyn Analyzable + Send>),
    /// There are too many pairs.
    Estimated,
}

impl TableSpec {
    /// The response in the terms of the plain shift, and in full.
    pub(super) fn responses(
        &self,
        prepared: &Prepared,
        sensitivities: &Sensitivities,
    ) -> Result<(Response, Responder), Error> {
        let (report, ResponseKeys { kind, along, base, .. }) = (&prepared.report, &self.response);
        let (kind, is_regression) = (*kind, matches!(report.target, Target::Number { .. }));
        self.check_kind(&report.target, &report.label)?;
        let mut moves = report.movable(self.movable.as_deref())?;
        moves.iter_mut().for_each(|moves| *moves &= kind.moves_features());
        let reacts = sensitivities.average() + base > 0.0 && moves.contains(&true);
        let (direction, wanted) = match &report.target {
            Target::ManyClasses { names, .. } => {
                (Direction::RaiseScore, self.wanted_among(names, &report.label, reacts)?)
            }
            _ => {
                let direction = self.direction(report)?;
                (direction, Some(usize::from(direction == Direction::RaiseScore)))
            }
        };
        let responder = Responder {
            kind,
            wanted,
            base: *base,
            reactors: Reactors { sensitivities: sensitivities.clone(), reacting: self.reacting },
            along: *along,
            movable: movable::features(&self.response, prepared, &moves)?.into(),
            probability: if direction == Direction::RaiseScore {
                self.threshold
            } else {
                1.0 - self.threshold
            },
            has_classes: !is_regression,
        };
        let Reactors { sensitivities, reacting } = responder.reactors.clone();
        Ok((Response { sensitivities, direction, reacting, movable: Some(moves) }, responder))
    }

    /// Refuses what has no meaning for this label.
    fn check_kind(&self, target: &Target, label: &str) -> Result<(), Error> {
        let (kind, is_regression) = (self.response.kind, matches!(target, Target::Number { .. }));
        let (has_many, name) = (matches!(target, Target::ManyClasses { .. }), kind.name());
        let (key, complaint) = match kind {
            _ if is_regression && self.reacting != Reacting::Everyone => {
                ("reacting", "must be \"everyone\" in a regression, which has no classes".into())
            }
            _ if has_many && self.reacting != Reacting::Everyone => (
                "reacting",
                "must be \"everyone\" with many classes, of which none is the positive one".into(),
            ),
            Kind::Threshold | Kind::Resample if is_regression => (
                "kind",
                format!(
                    "cannot be \"{name}\", whose users want a class, since `{label}` is a number"
                ),
            ),
            Kind::Shift if is_regression && self.response.along == Along::Probability => {
                ("along", format!("cannot be \"probability\", since `{label}` is a number"))
            }
            Kind::SelfNegating if has_many => (
                "kind",
                format!("cannot be \"{name}\", which swaps two classes, since `{label}` has many"),
            ),
            _ => return Ok(()),
        };
        Err(Error::key(format!("response.{key}"), complaint))
    }
}

impl Responder {
    pub fn is_idle(&self) -> bool {
        self.base == 0.0 && self.reactors.sensitivities.each().iter().all(|&epsilon| epsilon == 0.0)
    }

    fn has_free_moves(&self) -> bool {
        self.movable.iter().all(|movable| *movable == Movable::free(movable.feature))
    }

    /// Whether a [`Response`] is the same.
    pub fn is_plain_shift(&self) -> bool {
        self.is_idle()
            || (self.kind == Kind::Shift && self.along == Along::Score && self.has_free_moves())
    }

    /// The same with every εᵢ and the base at 0.
    pub fn idle(&self, response: &Response) -> Result<(Response, Self), Error> {
        let sensitivities = Sensitivities::new(vec![0.0; response.sensitivities.each().len()])?;
        let reactors = Reactors { sensitivities: sensitivities.clone(), ..self.reactors };
        Ok((
            Response { sensitivities, ..response.clone() },
            Self { reactors, base: 0.0, ..self.clone() },
        ))
    }

    fn threshold(&self, smoothing: f64) -> Threshold {
        let Self { reactors, probability, .. } = self.clone();
        Threshold {
            reactors,
            wanted: self.wanted.unwrap_or(0),
            movable: self.movable.to_vec(),
            probability,
            smoothing,
        }
    }

    fn resample(&self) -> Resample {
        let movable = self.movable.iter().map(|movable| movable.feature).collect();
        Resample {
            reactors: self.reactors.clone(),
            wanted: self.wanted.unwrap_or(0),
            movable,
            base: self.base,
        }
    }

    pub fn reaction(&self) -> Arc<dyn Reaction + Send> {
        let Self { reactors, along, has_classes, .. } = self.clone();
        match self.kind {
            Kind::Threshold if !self.is_idle() => Arc::new(self.threshold(0.0)),
            Kind::Resample if !self.is_idle() => Arc::new(self.resample()),
            Kind::SelfFulfilling => Arc::new(SelfFulfilling::new(reactors, has_classes)),
            Kind::SelfNegating => Arc::new(SelfNegating::new(reactors, has_classes)),
            Kind::Retention => Arc::new(Retention { reactors }),
            _ => Arc::new(Shift {
                reactors,
                wanted: self.wanted.unwrap_or(0),
                movable: self.movable.to_vec(),
                along,
            }),
        }
    }

    pub fn exactness(&self, problem: &AnyTableProblem, rows: usize) -> Result<Exactness, Error> {
        Ok(match self.kind {
            _ if self.is_idle() || !problem.model().is_linear() => Exactness::Outcomes,
            Kind::Threshold => {
                let smoothed: Arc<dyn Reaction + Send> =
                    Arc::new(self.threshold(Threshold::smoothing_for(rows)));
                Exactness::Jumps(problem.with_reaction(smoothed)?)
            }
            Kind::Resample => Resampled::new(problem.with_reaction(self.resample())?)
                .map_or(Exactness::Estimated, |pairs| Exactness::Pairs(Box::new(pairs))),
            _ => Exactness::Outcomes,
        })
    }

    /// Whether the outcomes of some agent's `rows` come from a sample of partners.
    pub fn samples_partners(
        &self,
        data: &Dataset,
        model: &dyn Model,
        rows: impl Fn(usize) -> usize,
    ) -> bool {
        let samples =
            |agent| rows(agent) > 0 && Resample::samples_partners(data, model, agent, rows(agent));
        self.kind == Kind::Resample && !self.is_idle() && (0..data.train.agents()).any(samples)
    }

    /// The greatest factor on all εᵢ that leaves each a chance, where it is one.
    pub fn most_strength(&self) -> f64 {
        let is_chance =
            self.has_classes && matches!(self.kind, Kind::SelfFulfilling | Kind::SelfNegating);
        let largest = self.reactors.sensitivities.each().iter().copied().fold(0.0, f64::max);
        if is_chance { largest.recip() } else { f64::INFINITY }
    }

    pub fn check_chances(&self) -> Result<(), Error> {
        // Room for the rounding of a spread.
        if self.most_strength() >= 1.0 - 1e-12 {
            return Ok(());
        }
        let complaint = format!(
            "is a chance under \"{}\" with classes, so it must be at most 1 for every agent, not {}",
            self.kind.name(),
            self.most_strength().recip()
        );
        Err(Error::key("response.sensitivity", complaint))
    }

    /// What decides its numbers beyond the keys and a [`Response`]; nothing for the plain shift of one score.
    pub fn identity(&self, model: &dyn Model) -> Vec<u8> {
        let wanted = self.wanted.filter(|_| model.outputs() > 1).map(|class| class as u64);
        let mut bytes = Vec::from_iter(wanted.into_iter().flat_map(u64::to_le_bytes));
        if !self.has_free_moves() {
            let mut hash = Sha256::new();
            for &Movable { cost, limits: [lower, upper], only_up, only_down, .. } in &*self.movable
            {
                hash.update(bytemuck::cast_slice(&[
                    cost,
                    lower,
                    upper,
                    only_up.into(),
                    only_down.into(),
                ]));
            }
            bytes.extend(hash.finalize());
        }
        bytes
    }

    /// Roughly the nanoseconds of one sample's gradient, and of all agents' exact ones.
    pub fn work(
        &self,
        problem: &AnyTableProblem,
        exactness: &Exactness,
        shard_sizes: &[f64],
    ) -> [f64; 2] {
        let (model, rows) = (problem.model(), shard_sizes.iter().sum::<f64>());
        let pass = 15.0 * model.outputs() as f64
            + model.inputs() as f64
            + problem.dimension() as f64 / 4.0;
        // The passes through the model that a reaction takes, and the outcomes of a row.
        let (passes, outcomes) = match self.kind {
            _ if self.is_idle() => (0.0, 1.0),
            Kind::Shift | Kind::Threshold | Kind::Retention => (2.0, 1.0),
            Kind::Resample => (
                1.0,
                1.0 + Resample::most_partners(problem.data(), model, shard_sizes[0] as usize)
                    .min(shard_sizes[0] as usize) as f64,
            ),
            _ if self.has_classes => (1.0, model.outputs().max(2) as f64),
            _ => (1.0, 1.0),
        };
        let exact = match exactness {
            Exactness::Pairs(_) => shard_sizes
                .iter()
                .map(|size| size * (size * 20.0 * model.outputs() as f64 + 6.0 * pass))
                .sum(),
            _ => rows * (passes + 2.0 * outcomes) * pass,
        };
        [(passes + 2.0) * (pass + 50.0), exact]
    }
}
